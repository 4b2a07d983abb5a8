"""InvenSense MPU-6050, 6500 and 9250, and the chips sold under those names."""

from micropython import const

from .fifo import OVERFLOWED, FifoSensor
from .source import GRAVITY, RADIANS_PER_DEGREE, SensorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SMPLRT_DIV = const(0x19)
_CONFIG = const(0x1A)
_GYRO_CONFIG = const(0x1B)
_ACCEL_CONFIG = const(0x1C)
_ACCEL_CONFIG_2 = const(0x1D)
_FIFO_EN = const(0x23)
_INT_ENABLE = const(0x38)
_INT_STATUS = const(0x3A)
_USER_CTRL = const(0x6A)
_PWR_MGMT_1 = const(0x6B)
_PWR_MGMT_2 = const(0x6C)
_FIFO_COUNT = const(0x72)
_FIFO_DATA = const(0x74)

_OVERFLOW = const(0x10)
_WIDEST_RANGE = const(0x18)
_MPU_6050 = const(0x68)
_HALF_OF_SMALLEST_FIFO = const(256)

# None marks a clone.
CHIPS = {
    _MPU_6050: "6050",
    0x70: "6500",
    0x71: "9250",
    0x73: "9255",
    0x74: "6515",
    0x69: None,
    0x72: None,
    0x75: None,
    0x98: None,
}


class Mpu(FifoSensor):
    _BYTE_ORDER = ">"
    _ACCEL_SCALE = GRAVITY / 2048
    _GYRO_SCALE = RADIANS_PER_DEGREE / 16.4

    def __init__(self, i2c: "Any", address: int, chip_id: int, rate: float, channels: int) -> None:
        name = "MPU-" + (CHIPS[chip_id] or f"6050 clone 0x{chip_id:02x}")
        if not 4 <= rate <= 1000:
            raise SensorError(f"the {name} samples at 4 to 1000 Hz, not {rate}")
        self._divisor = round(1000 / rate)
        self._is_6050 = chip_id == _MPU_6050
        self._count = bytearray(2)
        self._status = bytearray(1)
        super().__init__(i2c, address, name, 1000 / self._divisor, channels)

    def _reset(self) -> None:
        self._write(_PWR_MGMT_1, 0x80)

    def _configure(self) -> None:
        # Filters 1 to 6 pass 188, 98, 42, 20, 10 and 5 Hz: take the widest below half the rate.
        low_pass = 1 + sum(2 * passed > self.rate for passed in (188, 98, 42, 20, 10))
        self._write(_PWR_MGMT_1, 0x01)
        self._write(_PWR_MGMT_2, 0)
        self._write(_SMPLRT_DIV, self._divisor - 1)
        self._write(_CONFIG, low_pass)
        self._write(_GYRO_CONFIG, _WIDEST_RANGE)
        self._write(_ACCEL_CONFIG, _WIDEST_RANGE)
        if not self._is_6050:
            self._write(_ACCEL_CONFIG_2, low_pass)
        self._write(_INT_ENABLE, _OVERFLOW)

    def _clear(self) -> None:
        self._write(_FIFO_EN, 0)
        self._write(_USER_CTRL, 0)  # the FIFO resets only while it is off
        self._write(_USER_CTRL, 0x04)
        self._write(_USER_CTRL, 0x40)
        self._overflowed()
        self._write(_FIFO_EN, 0x78 if self._frame == 12 else 0x08)

    def _fetch(self) -> int:
        count = self._count
        self._i2c.readfrom_mem_into(self._address, _FIFO_COUNT, count)
        size = (count[0] & 0x1F) << 8 | count[1]
        if size < self._frame:
            return 0
        if size > _HALF_OF_SMALLEST_FIFO:
            return self._fetch_near_the_brim(size)
        return self._read_burst(_FIFO_DATA, size // self._frame)

    def _fetch_near_the_brim(self, size: int) -> int:
        backlog = self._backlog
        frames = self._read_burst(_FIFO_DATA, size // self._frame)
        # An overflow shifts the axes. The flag is read last, so that it also covers one during
        # the burst; the count covers a clone that lacks the flag.
        if self._overflowed() or size == 1024 or (size == 512 and not self._is_6050):
            self._backlog = backlog
            return OVERFLOWED
        return frames

    def _overflowed(self) -> int:
        """Reading clears the flag."""
        self._i2c.readfrom_mem_into(self._address, _INT_STATUS, self._status)
        return self._status[0] & _OVERFLOW
