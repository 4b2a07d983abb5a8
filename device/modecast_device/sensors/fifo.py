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

    _BYTE_ORDER = "<"
    _GYRO_FIRST = False
    _ACCEL_SCALE = 1.0
    _GYRO_SCALE = 1.0

    def __init__(self, i2c: "Any", address: int, name: str, rate: float, channels: int) -> None:
        super().__init__(name, rate, channels)
        self._i2c = i2c
        self._address = address
        self._frame = 2 * channels
        self._format = self._BYTE_ORDER + "h" * channels
        self._frames = memoryview(bytearray(BURST * self._frame))
        self._at = self._end = 0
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
        if self._at == self._end:
            lost = self._refill()
            if self._at == self._end:
                return lost or None
        counts = unpack_from(self._format, self._frames, self._at)
        self._at += self._frame
        accel = self._ACCEL_SCALE
        if len(counts) == 3:
            ax, ay, az = counts
            self._watch(counts)
            return ax * accel, ay * accel, az * accel
        if self._GYRO_FIRST:
            gx, gy, gz, ax, ay, az = counts
        else:
            ax, ay, az, gx, gy, gz = counts
        self._watch((ax, ay, az))
        gyro = self._GYRO_SCALE
        return ax * accel, ay * accel, az * accel, gx * gyro, gy * gyro, gz * gyro

    def _refill(self) -> int:
        """Fetch a burst, or return how many samples were lost."""
        if self._outage:
            return self._repair(self._outage)
        now = ticks_ms()
        try:
            frames = self._fetch()
        except OSError:
            # A failed read may have taken part of a frame, so nothing in the FIFO can be trusted.
            self.errors += 1
            return self._give_up(awake=True)
        if frames > 0:
            self._at, self._end = 0, frames * self._frame
            self._heard, self._was_empty = now, False
        elif frames == OVERFLOWED:
            self.overflows += 1
            return self._give_up(awake=True)
        elif frames == SLIPPED:
            self.errors += 1
            return 1
        elif self._was_empty and ticks_diff(now, self._heard) >= _SILENCE_MS:
            # A chip that lost power for a moment still answers, but is asleep.
            self.errors += 1
            return self._give_up(awake=False)
        else:
            self._was_empty = True
        return 0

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
        frames = min(waiting, BURST)
        if frames:
            self._i2c.readfrom_mem_into(
                self._address, register, self._frames[: frames * self._frame]
            )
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
