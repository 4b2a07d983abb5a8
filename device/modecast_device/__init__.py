"""Firmware: sensor drivers, the sampling loop, the serial link and the model slots."""
