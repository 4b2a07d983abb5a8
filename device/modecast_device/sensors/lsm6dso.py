"""LSM6DSO and LSM6DSOX: a FIFO of records, each a tag and three axes."""

from micropython import const

from .fifo import BURST, OVERFLOWED
from .lsm6ds import Lsm6ds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIFO_CTRL3 = const(0x09)
_FIFO_CTRL4 = const(0x0A)
_FIFO_STATUS = const(0x3A)
_FIFO_DATA = const(0x78)

_CONTINUOUS = const(6)
_OVERRUN = const(0x48)  # now, or latched
_GYRO = const(1)
_ACCEL = const(2)
_TIME_SLOT = const(0x06)
_EIO = const(5)


class Lsm6dso(Lsm6ds):
    def __init__(self, i2c: "Any", address: int, chip_id: int, rate: float, channels: int) -> None:
        self._status = bytearray(2)
        self._record = bytearray(7)
        self._axes = memoryview(self._record)[1:]
        self._draft = bytearray(2 * channels)
        self._wanted = _GYRO | _ACCEL if channels == 6 else _ACCEL
        super().__init__(i2c, address, "LSM6DSO", rate, channels)

    def _clear(self) -> None:
        self._write(_FIFO_CTRL4, 0)
        self._i2c.readfrom_mem_into(self._address, _FIFO_STATUS, self._status)  # unlatch
        self._write(_FIFO_CTRL3, self._rate_code * (0x11 if self._wanted & _GYRO else 0x01))
        self._write(_FIFO_CTRL4, _CONTINUOUS)
        self._have = self._slot = 0
        self._starting = True

    def _fetch(self) -> int:
        status, size = self._status, self._frame
        self._i2c.readfrom_mem_into(self._address, _FIFO_STATUS, status)
        if status[1] & _OVERRUN:
            return OVERFLOWED
        records = (status[1] & 0x03) << 8 | status[0]
        frames = 0
        while records and frames < BURST:
            records -= 1
            self._i2c.readfrom_mem_into(self._address, _FIFO_DATA, self._record)
            if self._completes_frame():
                self._frames[frames * size : (frames + 1) * size] = self._draft
                frames += 1
        self._backlog = records * 6 // size
        return frames

    def _completes_frame(self) -> bool:
        """Pairs records by their time slot, as either sensor's may come first."""
        record = self._record
        sensor, slot = record[0] >> 3, record[0] & _TIME_SLOT
        # A sensor that is still settling sends 0x7FFD and up. Later on, that is clipping.
        settling = self._starting and record[2] == 0x7F and record[1] >= 0xFD
        if settling or sensor not in (_GYRO, _ACCEL):
            return False
        if slot != self._slot:
            if self._have and not self._starting:
                raise OSError(_EIO)  # half a frame is missing
            self._have, self._slot = 0, slot
        start = 0 if sensor == _GYRO else self._frame - 6
        self._draft[start : start + 6] = self._axes
        self._have |= sensor
        if self._have != self._wanted:
            return False
        self._have, self._starting = 0, False
        return True
