"""What the models share: registers, a FIFO, and samples that arrive with time."""

from struct import pack

import hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .motion import Motion

GRAVITY = 9.80665
DEGREE = 0.017453292519943295
_BATCH = 32  # at speed 0; it fits the smallest FIFO
_LARGEST_FIFO = 1400  # frames


def to_counts(layout: str, values: "Sequence[float]", per_count: float) -> bytes:
    x, y, z = values
    counts = round(x / per_count), round(y / per_count), round(z / per_count)
    if max(counts) > 32767 or min(counts) < -32768:
        return pack(layout, *[max(-32768, min(32767, count)) for count in counts])
    return pack(layout, *counts)


class Chip:
    ADDRESS = 0
    FIFO_DATA = 0
    FIFO_COUNT = 0
    OUTPUTS = range(0)

    def __init__(self, chip_id: int, fifo_bytes: int, motion: "Motion") -> None:
        self.chip_id = chip_id
        self.fifo_bytes = fifo_bytes
        self.motion = motion
        self._is_unpaced = hardware.speed == 0
        self._then = 0.0
        self.power_on()

    def power_on(self) -> None:
        self.registers = bytearray(256)
        self.fifo = bytearray()
        self.pointer = 0
        # At speed 0: whether the driver has just found nothing waiting, and so is about to sleep.
        self.drained = False
        self._batch_given = self._is_polled = False

    def reset(self) -> None:
        """A driver is starting afresh, and so does the recording."""
        self.power_on()
        self.motion.row = 0

    def read(self, size: int) -> bytes:
        self._catch_up()
        if self.pointer == self.FIFO_DATA:
            return self.dequeue(size)
        if self.pointer == self.FIFO_COUNT and self._is_unpaced:
            self._give_batch_or_none()
        elif self.pointer in self.OUTPUTS and not self._is_polled and self.rate():
            self._is_polled = True
            self._produce(0 if self.frame_bytes() else 1)
        data = bytearray()
        for _ in range(size):
            data.append(self.get(self.pointer))
            self._advance()
        return bytes(data)

    def write(self, data: bytes) -> None:
        self._catch_up()
        for value in data:
            register = self.pointer
            self._advance()
            self.registers[register] = value
            self.written(register, value)

    def overflow(self) -> None:
        if self.rate() and self.frame_bytes():
            self._produce(self.fifo_bytes // self.frame_bytes() + 8)

    def enqueue(self, frame: bytes) -> bool:
        """Returns whether the oldest bytes were pushed out."""
        self.fifo.extend(frame)
        excess = len(self.fifo) - self.fifo_bytes
        if excess > 0:
            self.fifo[:excess] = b""
        return excess > 0

    def dequeue(self, size: int) -> bytes:
        """An empty FIFO gives zeros."""
        data = bytes(self.fifo[:size])
        self.fifo[:size] = b""
        return data + bytes(size - len(data))

    def read_and_clear(self, register: int) -> int:
        value, self.registers[register] = self.registers[register], 0
        return value

    def _advance(self) -> None:
        if self.increments():
            self.pointer = self.pointer + 1 & 0xFF

    def _give_batch_or_none(self) -> None:
        if self.rate() and len(self.fifo) < self.frame_bytes():
            self.drained, self._batch_given = self._batch_given, not self._batch_given
            if self._batch_given:
                self._produce(_BATCH)

    def _catch_up(self) -> None:
        """The recording plays only while a driver takes samples, so the first is its first row."""
        now, rate = hardware.milliseconds(), self.rate()
        if rate and (not self._is_unpaced if self.frame_bytes() else self._is_polled):
            due = int((now - self._then) * rate / 1000)
            self._then += due * 1000 / rate
            self._produce(due)
        else:
            self._then = now

    def _produce(self, count: int) -> None:
        rate = self.rate()
        unseen = max(0, count - _LARGEST_FIFO)
        self.motion.skip(unseen, rate)
        self.store([self.motion.next(rate) for _ in range(count - unseen)])

    def rate(self) -> float:
        """0 while asleep."""
        raise NotImplementedError

    def frame_bytes(self) -> int:
        """What a sample adds to the FIFO: 0 while that is off."""
        raise NotImplementedError

    def store(self, samples: "list[Sequence[float]]") -> None:
        raise NotImplementedError

    def get(self, register: int) -> int:
        raise NotImplementedError

    def written(self, register: int, value: int) -> None:
        raise NotImplementedError

    def increments(self) -> bool:
        return True
