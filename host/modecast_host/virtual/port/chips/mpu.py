"""MPU-6050, 6500 and 9250."""

from .chip import DEGREE, GRAVITY, Chip, to_counts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

SMPLRT_DIV, CONFIG, GYRO_CONFIG, ACCEL_CONFIG = 0x19, 0x1A, 0x1B, 0x1C
FIFO_EN, INT_ENABLE, INT_STATUS, ACCEL_OUT, GYRO_OUT = 0x23, 0x38, 0x3A, 0x3B, 0x43
USER_CTRL, PWR_MGMT_1, WHO_AM_I = 0x6A, 0x6B, 0x75
# A bit of FIFO_EN, and the output registers that it sends to the FIFO.
_PARTS = ((0x08, 0x3B, 6), (0x80, 0x41, 2), (0x40, 0x43, 2), (0x20, 0x45, 2), (0x10, 0x47, 2))


class Mpu(Chip):
    ADDRESS = 0x68
    FIFO_COUNT, FIFO_DATA = 0x72, 0x74
    OUTPUTS = range(ACCEL_OUT, GYRO_OUT + 6)

    def power_on(self) -> None:
        super().power_on()
        self.registers[PWR_MGMT_1] = 0x40
        self._parts: list[tuple[int, int]] = []
        self._frame_bytes = 0

    def rate(self) -> float:
        if self.registers[PWR_MGMT_1] & 0x40:
            return 0
        unfiltered = self.registers[CONFIG] & 7 in (0, 7)
        return (8000 if unfiltered else 1000) / (1 + self.registers[SMPLRT_DIV])

    def frame_bytes(self) -> int:
        return self._frame_bytes

    def store(self, samples: "list[Sequence[float]]") -> None:
        registers = self.registers
        per_accel_count = GRAVITY / (16384 >> (registers[ACCEL_CONFIG] >> 3 & 3))
        per_gyro_count = DEGREE / (131, 65.5, 32.8, 16.4)[registers[GYRO_CONFIG] >> 3 & 3]
        frames = bytearray()
        for sample in samples:
            registers[ACCEL_OUT : ACCEL_OUT + 6] = to_counts(">3h", sample[:3], per_accel_count)
            registers[GYRO_OUT : GYRO_OUT + 6] = to_counts(">3h", sample[3:], per_gyro_count)
            for start, end in self._parts:
                frames.extend(registers[start:end])
        if self.enqueue(bytes(frames)):
            registers[INT_STATUS] |= registers[INT_ENABLE] & 0x10

    def get(self, register: int) -> int:
        if register == INT_STATUS:
            return self.read_and_clear(register)
        if register in (self.FIFO_COUNT, self.FIFO_COUNT + 1):
            return divmod(len(self.fifo), 256)[register - self.FIFO_COUNT]
        return self.chip_id if register == WHO_AM_I else self.registers[register]

    def written(self, register: int, value: int) -> None:
        if register == PWR_MGMT_1 and value & 0x80:
            self.reset()
        if register == USER_CTRL and value & 0x04:
            if not value & 0x40:  # the FIFO resets only while it is off
                self.fifo = bytearray()
            self.registers[USER_CTRL] &= ~0x04
        chosen = self.registers[FIFO_EN] if self.registers[USER_CTRL] & 0x40 else 0
        self._parts = [(start, start + size) for bit, start, size in _PARTS if chosen & bit]
        self._frame_bytes = sum(end - start for start, end in self._parts)
