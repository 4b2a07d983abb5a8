"""LSM6DS3 and DS3TR-C, with a FIFO of bare words; LSM6DSO and DSOX, with tagged records."""

from .chip import DEGREE, GRAVITY, Chip, to_counts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

FIFO_MODE, WHO_AM_I, CTRL1_XL, CTRL2_G, CTRL3_C, STATUS = 0x0A, 0x0F, 0x10, 0x11, 0x12, 0x1E
GYRO_OUT, FIFO_STATUS = 0x22, 0x3A
DECIMATION, BATCH_RATES = 0x08, 0x09
_RATES = (0, 12.5, 26, 52, 104, 208, 416, 833, 1666, 3332, 6664, 0, 0, 0, 0, 0)
_CONTINUOUS = 6


class Lsm6ds(Chip):
    ADDRESS = 0x6A
    FIFO_COUNT = FIFO_STATUS
    OUTPUTS = range(GYRO_OUT, GYRO_OUT + 12)

    def power_on(self) -> None:
        super().power_on()
        self.registers[CTRL3_C] = 0x04
        self.overrun = self.overrun_latched = False

    def rate(self) -> float:
        return _RATES[self.registers[CTRL1_XL] >> 4]

    def store(self, samples: "list[Sequence[float]]") -> None:
        registers = self.registers
        milli_g = (0.061, 0.488, 0.122, 0.244)[registers[CTRL1_XL] >> 2 & 3]
        milli_degrees = (8.75, 17.5, 35, 70)[registers[CTRL2_G] >> 2 & 3]
        frames = bytearray()
        for sample in samples:
            turning = sample[3:] if registers[CTRL2_G] >> 4 else (0, 0, 0)
            gyro = to_counts("<3h", turning, milli_degrees / 1000 * DEGREE)
            accel = to_counts("<3h", sample[:3], milli_g / 1000 * GRAVITY)
            registers[GYRO_OUT : GYRO_OUT + 12] = gyro + accel
            frames.extend(self.frame(gyro, accel))
        if self.enqueue(bytes(frames)):
            self.overrun = self.overrun_latched = True

    def dequeue(self, size: int) -> bytes:
        self.overrun = False
        return super().dequeue(size)

    def get(self, register: int) -> int:
        if FIFO_STATUS <= register < FIFO_STATUS + 4:
            return self.fifo_status(register - FIFO_STATUS)
        if register == STATUS:
            return 0x03 if self.rate() else 0
        return self.chip_id if register == WHO_AM_I else self.registers[register]

    def written(self, register: int, value: int) -> None:
        if register == CTRL3_C and value & 0x01:
            self.reset()
        if register == FIFO_MODE and not value & 7:
            self.fifo, self.overrun = bytearray(), False

    def increments(self) -> bool:
        return bool(self.registers[CTRL3_C] & 0x04)

    def frame(self, gyro: bytes, accel: bytes) -> bytes:
        raise NotImplementedError

    def fifo_status(self, index: int) -> int:
        raise NotImplementedError


class Lsm6ds3(Lsm6ds):
    FIFO_DATA = 0x3E

    def frame_bytes(self) -> int:
        return len(self.frame(bytes(6), bytes(6)))

    def frame(self, gyro: bytes, accel: bytes) -> bytes:
        mode, chosen = self.registers[FIFO_MODE], self.registers[DECIMATION]
        if mode & 7 != _CONTINUOUS or not mode >> 3:
            return b""
        return (gyro if chosen & 0x38 else b"") + (accel if chosen & 0x07 else b"")

    def fifo_status(self, index: int) -> int:
        words = len(self.fifo) % self.fifo_bytes // 2  # a full FIFO counts as 0
        flags = 0x40 * self.overrun | 0x10 * (not self.fifo)
        next_word = -len(self.fifo) % (self.frame_bytes() or 2) // 2
        return (words & 0xFF, words >> 8 | flags, next_word, 0)[index]


class Lsm6dso(Lsm6ds):
    FIFO_DATA = 0x78
    _slot = 0

    def frame_bytes(self) -> int:
        return 7 * len(self._tags())

    def frame(self, gyro: bytes, accel: bytes) -> bytes:
        self._slot = slot = self._slot + 1 & 3
        records = [bytes((tag << 3 | slot << 1,)) + (gyro, accel)[tag - 1] for tag in self._tags()]
        if slot & 1:  # only the tags say which record is which
            records.reverse()
        return b"".join(records)

    def fifo_status(self, index: int) -> int:
        records = len(self.fifo) // 7
        if index != 1:
            return 0 if index else records & 0xFF
        latched, self.overrun_latched = self.overrun_latched, False
        return records >> 8 | 0x40 * self.overrun | 0x08 * latched

    def _tags(self) -> "tuple[int, ...]":
        if self.registers[FIFO_MODE] & 7 != _CONTINUOUS:
            return ()
        gyro = self.registers[BATCH_RATES] >> 4 and self.registers[CTRL2_G] >> 4
        return ((1,) if gyro else ()) + ((2,) if self.registers[BATCH_RATES] & 0x0F else ())
