"""The I2C bus, with at most one chip on it, and the faults that the host orders."""

import json

import hardware
import vfs

from .chips.lsm6ds import Lsm6ds3, Lsm6dso
from .chips.motion import Motion
from .chips.mpu import Mpu

_EIO = 5
# Model, WHO_AM_I, and bytes of FIFO.
_CHIPS = {
    "mpu6050": (Mpu, 0x68, 1024),
    "mpu6500": (Mpu, 0x70, 512),
    "mpu9250": (Mpu, 0x71, 512),
    "lsm6ds3": (Lsm6ds3, 0x69, 8192),
    "lsm6ds3tr-c": (Lsm6ds3, 0x6A, 4096),
    "lsm6dso": (Lsm6dso, 0x6C, 512 * 7),
    "lsm6dsox": (Lsm6dso, 0x6C, 512 * 7),
}
_take_orders = hardware.takeSensorOrders
_report_row = hardware.reportRow


class Bus:
    def __init__(self) -> None:
        self._motion = Motion(vfs.VfsPosix().open(hardware.motion, "rb"), hardware.rate)
        model, chip_id, fifo_bytes = _CHIPS.get(hardware.sensor, _CHIPS["mpu6050"])
        chip_id = chip_id if hardware.chipId is None else hardware.chipId
        self.chip = model(chip_id, fifo_bytes, self._motion)
        self._address = hardware.address or model.ADDRESS if hardware.sensor in _CHIPS else None
        self._is_connected = True
        self._failures = self._before_failing = 0

    def answers(self, address: int) -> bool:
        orders = _take_orders()
        for order in json.loads(orders) if orders else ():
            getattr(self, "_" + order[0])(*order[1:])
        return self._is_connected and address == self._address

    def read(self, address: int, register: int | None, size: int) -> bytes:
        fails = self._begin(address, register)
        # A failure takes part of a frame, which shifts the axes for a driver that reads on.
        data = self.chip.read(min(4, size // 2) if fails else size)
        _report_row(self._motion.row)
        if fails:
            raise OSError(_EIO)
        return data

    def write(self, address: int, register: int | None, data: bytes) -> None:
        if self._begin(address, register):
            raise OSError(_EIO)
        self.chip.write(data)

    def _begin(self, address: int, register: int | None) -> bool:
        """Returns whether this transfer is to fail."""
        if not self.answers(address):
            raise OSError(_EIO)
        if register is not None:
            self.chip.pointer = register & 0xFF
        self._before_failing -= 1
        if self._before_failing >= 0 or not self._failures:
            return False
        self._failures -= 1
        return True

    def _overflow(self) -> None:
        self.chip.overflow()

    def _fail_i2c(self, transfers: int, after: int) -> None:
        self._failures, self._before_failing = transfers, after

    def _stick_sensor(self, stuck: bool) -> None:
        self._motion.stuck = stuck

    def _connect_sensor(self, connected: bool) -> None:
        self._is_connected = connected
        self.chip.power_on()


bus = Bus()
