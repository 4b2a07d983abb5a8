"""Read a chip's FIFO in bursts, and turn every failure into a counted gap."""

from struct import unpack_from

from .clock import sleep_ms, ticks_diff, ticks_ms
from .source import SensorError, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .source import Reading

BURST = 8  # frames
OVERFLOWED = -1
_SETTLE_MS = 100
_RETRY_MS = 200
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
        self._broken = False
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
        now = ticks_ms()
        quiet = ticks_diff(now, self._heard)
        if self._broken:
            return self._recover() if quiet >= _RETRY_MS else 0
        try:
            frames = self._fetch()
            if frames > 0:
                self._at, self._end, self._heard = 0, frames * self._frame, now
                return 0
            if frames == OVERFLOWED:
                self.overflows += 1
                self._clear()
                return self._lost()
            if quiet < _SILENCE_MS:
                return 0
            # A chip that lost power for a moment still answers, but is asleep.
        except OSError:
            pass
        self.errors += 1
        return self._recover()

    def _recover(self) -> int:
        # A failed read may have taken part of a frame, so nothing in the FIFO can be trusted.
        try:
            self._configure()
            self._clear()
            self._broken = False
        except OSError:
            self._broken = True
        return self._lost()

    def _lost(self) -> int:
        now = ticks_ms()
        lost = self._backlog + round(ticks_diff(now, self._heard) * self.rate / 1000)
        self._heard, self._backlog = now, 0
        return max(1, lost)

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
        """Fill `_frames`, update `_backlog`, and return the number of frames or OVERFLOWED."""
        raise NotImplementedError
