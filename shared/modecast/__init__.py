"""Forecast a sensor stream in fixed memory, under MicroPython with ulab or under numpy."""

from .forecaster import Forecaster

__all__ = ["Forecaster"]
__version__ = "0.1.0"
