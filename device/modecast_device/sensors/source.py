"""What every source of samples has in common."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Reading = Sequence[float] | int | None

GRAVITY = 9.80665
RADIANS_PER_DEGREE = 0.017453293

AXES = ("ax", "ay", "az", "gx", "gy", "gz")
UNITS = ("m/s^2",) * 3 + ("rad/s",) * 3


class SensorError(OSError):
    """The message says what to do."""


class Source:
    is_buffered = False  # whether samples wait for a late reader

    def __init__(self, name: str, rate: float, channels: int) -> None:
        if not rate > 0:
            raise SensorError(f"the rate must be above 0, not {rate}")
        self.name = name
        self.rate = rate
        self.channels: Sequence[str] = AXES[:channels]
        self.units: Sequence[str] = UNITS[:channels]
        self.overflows = 0
        self.errors = 0
        self.stuck = False
        self._last: object = None
        self._repeats = 0
        self._stuck_after = max(25, int(rate))

    def read(self) -> "Reading":
        """The next sample; or how many samples were lost here; or None if nothing is waiting."""
        raise NotImplementedError

    def _watch(self, acceleration: object, samples: int = 1) -> None:
        """`acceleration` stands for what all these samples read, and is None if they differ."""
        # A live accelerometer's noise is several counts, even at rest. A gyroscope's can be
        # under one, so it is not judged.
        if acceleration is not None and acceleration == self._last:
            self._repeats += samples
            self.stuck = self._repeats >= self._stuck_after
        else:
            self._last = acceleration
            self._repeats = 0
            self.stuck = False
