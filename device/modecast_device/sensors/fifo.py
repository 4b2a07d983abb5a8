"""Read a chip's FIFO in bursts, and turn every failure into a counted gap."""

from struct import unpack_from

from .clock import sleep_ms, ticks_diff, ticks_ms
from .pace import Pace
from .source import SensorError, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .source import Reading

BURST = 8  # frames
OVERFLOWED = -1
SLIPPED = -2  # the rest of a cut frame was skipped
_SETTLE_MS = 100
_SILENCE_MS = 1000


class FifoSensor(Source):
    """A driver supplies these four, and `_reset`, `_configure`, `_clear` and `_fetch`."""

    is_buffered = True
    _BYTE_ORDER = "<"
    _GYRO_FIRST = False
    _ACCEL_SCALE = 1.0
    _GYRO_SCALE = 1.0

    def __init__(self, i2c: "Any", address: int, name: str, rate: float, channels: int) -> None:
        super().__init__(name, rate, channels)
        self._i2c = i2c
        self._address = address
        self._frame = 2 * channels
        self._frames = data = memoryview(bytearray(BURST * self._frame))
        self._bursts = [data[: frames * self._frame] for frames in range(BURST + 1)]
        self._ready: list[Reading] = []  # newest first
        layout = self._BYTE_ORDER + "h" * channels
        scales = self._ACCEL_SCALE, self._GYRO_SCALE
        self._decoding: Any = (
            (layout, data, self._frame, self._GYRO_FIRST) + scales + (self._ready,)
        )
        self._backlog = 0  # frames left in the chip at the time `_heard`
        self._was_empty = False
        self._awake = True
        self._outage: Pace | None = None
        try:
            self._reset()
            sleep_ms(_SETTLE_MS)
            self._configure()
            sleep_ms(_SETTLE_MS)
            self._clear()
        except OSError as error:
            raise SensorError(
                f"the {name} stopped answering ({error}): check the wires, and keep them short"
            ) from None
        self._heard = ticks_ms()

    def read(self) -> "Reading":
        ready = self._ready
        if ready:
            return ready.pop()
        if self._outage:
            return self._repair(self._outage) or None
        now = ticks_ms()
        try:
            frames = self._fetch()
        except OSError:
            # A failed read may have taken part of a frame, so nothing in the FIFO can be trusted.
            self.errors += 1
            return self._give_up(awake=True)
        if frames > 0:
            self._heard = now
            self._was_empty = False
            self._decode(frames)
            return ready.pop()
        if frames == OVERFLOWED:
            self.overflows += 1
            return self._give_up(awake=True)
        if frames == SLIPPED:
            self.errors += 1
            return 1
        if self._was_empty and ticks_diff(now, self._heard) >= _SILENCE_MS:
            # A chip that lost power for a moment still answers, but is asleep.
            self.errors += 1
            return self._give_up(awake=False)
        self._was_empty = True
        return None

    def _decode(self, frames: int) -> None:
        # A whole burst at once, on locals: an attribute costs about as much as a float.
        layout, data, size, gyro_first, accel, gyro, ready = self._decoding
        newest = None
        steady = True
        at = frames * size
        while at:
            at -= size
            if size == 6:
                ax, ay, az = unpack_from(layout, data, at)
                ready.append((accel * ax, accel * ay, accel * az))
            else:
                if gyro_first:
                    gx, gy, gz, ax, ay, az = unpack_from(layout, data, at)
                else:
                    ax, ay, az, gx, gy, gz = unpack_from(layout, data, at)
                ready.append((accel * ax, accel * ay, accel * az, gyro * gx, gyro * gy, gyro * gz))
            if steady:
                mark = ax ^ ay << 7 ^ az << 14  # a small int, which changes with any low bit
                steady = newest is None or mark == newest
                newest = mark
        self._watch(newest if steady else None, frames)

    def _give_up(self, awake: bool) -> int:
        """Write off what is in the FIFO, and count lost samples until it runs again."""
        self._awake = awake
        self._outage = Pace(self.rate, since=self._heard)
        backlog, self._backlog = self._backlog, 0
        return max(1, backlog + self._repair(self._outage, at_once=True))

    def _repair(self, outage: Pace, at_once: bool = False) -> int:
        if not at_once and ticks_diff(ticks_ms(), self._heard) < _SETTLE_MS:
            return 0
        try:
            if self._awake:
                self._clear()
                self._outage = None
            else:
                self._configure()
                self._awake = True
        except OSError:
            self._awake = False
        self._heard, self._was_empty = ticks_ms(), False
        return outage.due()

    def _write(self, register: int, value: int) -> None:
        self._i2c.writeto_mem(self._address, register, bytes((value,)))

    def _read_burst(self, register: int, waiting: int) -> int:
        """Read up to a burst of the waiting frames, and return how many."""
        frames = BURST if waiting > BURST else waiting
        self._i2c.readfrom_mem_into(self._address, register, self._bursts[frames])
        self._backlog = waiting - frames
        return frames

    def _reset(self) -> None:
        raise NotImplementedError

    def _configure(self) -> None:
        """Wake the chip, and set its rate and ranges."""
        raise NotImplementedError

    def _clear(self) -> None:
        """Empty the FIFO and start it."""
        raise NotImplementedError

    def _fetch(self) -> int:
        """Fill `_frames`, update `_backlog`, and return a frame count, OVERFLOWED or SLIPPED."""
        raise NotImplementedError
