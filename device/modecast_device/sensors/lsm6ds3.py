"""LSM6DS3 and LSM6DS3TR-C (also DSL and DSM): a FIFO of bare 16-bit words."""

from micropython import const

from .fifo import OVERFLOWED, SLIPPED
from .lsm6ds import Lsm6ds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIFO_CTRL3 = const(0x08)
_FIFO_CTRL5 = const(0x0A)
_FIFO_STATUS = const(0x3A)
_FIFO_DATA = const(0x3E)

_CONTINUOUS = const(6)
_OVERRUN = const(0x40)


class Lsm6ds3(Lsm6ds):
    def __init__(self, i2c: "Any", address: int, chip_id: int, rate: float, channels: int) -> None:
        self._status = bytearray(4)
        name, self._count_mask = ("LSM6DS3", 0x0F) if chip_id == 0x69 else ("LSM6DS3TR-C", 0x07)
        super().__init__(i2c, address, name, rate, channels)

    def _clear(self) -> None:
        self._write(_FIFO_CTRL5, 0)
        self._write(_FIFO_CTRL3, 0x09 if self._frame == 12 else 0x01)
        self._write(_FIFO_CTRL5, self._rate_code << 3 | _CONTINUOUS)

    def _fetch(self) -> int:
        status = self._status
        self._i2c.readfrom_mem_into(self._address, _FIFO_STATUS, status)
        if status[1] & _OVERRUN:  # first, as the count of a full FIFO wraps to 0
            return OVERFLOWED
        waiting = 2 * ((status[1] & self._count_mask) << 8 | status[0]) // self._frame
        if not waiting:
            return 0
        place = 2 * status[2] % self._frame  # of the next byte, in its frame
        if place:
            self._i2c.readfrom_mem(self._address, _FIFO_DATA, self._frame - place)
            return SLIPPED
        return self._read_burst(_FIFO_DATA, waiting)
