"""What ST's LSM6DS chips share: all but the FIFO."""

from micropython import const

from .fifo import FifoSensor
from .source import GRAVITY, RADIANS_PER_DEGREE, SensorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CTRL1_XL = const(0x10)
_CTRL2_G = const(0x11)
_CTRL3_C = const(0x12)

_RATES = (12.5, 26, 52, 104, 208, 416, 833)


class Lsm6ds(FifoSensor):
    _GYRO_FIRST = True
    _ACCEL_SCALE = 0.488e-3 * GRAVITY
    _GYRO_SCALE = 70e-3 * RADIANS_PER_DEGREE

    def __init__(self, i2c: "Any", address: int, name: str, rate: float, channels: int) -> None:
        if not 10 <= rate <= 1000:
            raise SensorError(f"the {name} samples at 12.5 to 833 Hz, not {rate}")
        nearest = min(_RATES, key=lambda offered: max(offered / rate, rate / offered))
        self._rate_code = 1 + _RATES.index(nearest)
        super().__init__(i2c, address, name, nearest, channels)

    def _reset(self) -> None:
        self._write(_CTRL3_C, 0x01)

    def _configure(self) -> None:
        self._write(_CTRL3_C, 0x44)  # block update, auto-increment
        self._write(_CTRL1_XL, self._rate_code << 4 | 0x04)  # 16 g
        self._write(_CTRL2_G, self._rate_code << 4 | 0x0C if self._frame == 12 else 0)  # 2000 dps
