"""Sample any other driver by the clock."""

from .pace import Pace
from .source import GRAVITY, RADIANS_PER_DEGREE, SensorError, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from .source import Reading


class Polled(Source):
    """`driver` is one of:

    - an object with `accel()` in g, and perhaps `gyro()` in degrees a second;
    - an object with `acceleration` in m/s², and perhaps `gyro` in rad/s;
    - a function that returns a sample, with `names` and `units` unless it is ax..az or ax..gz.
    """

    def __init__(
        self,
        driver: "Any",
        rate: float,
        channels: int = 6,
        names: "Sequence[str]" = (),
        units: "Sequence[str]" = (),
    ) -> None:
        self._driver = driver
        self._with_gyro = channels > 3 and hasattr(driver, "gyro")
        if callable(getattr(driver, "accel", None)):
            self._poll = self._call_methods
        elif hasattr(driver, "acceleration"):
            self._poll = self._read_properties
        elif callable(driver):
            self._poll = driver
        else:
            raise SensorError(
                "the driver has no accel() and no acceleration: pass a function that returns "
                "a sample"
            )
        width = len(self._poll())
        if width not in ((len(names),) if names else (3, 6)):
            raise SensorError(f"the driver gives {width} values: pass as many names")
        super().__init__("polled " + type(driver).__name__, rate, width)
        self._is_imu = not names
        if names:
            self.channels, self.units = tuple(names), tuple(units) or ("",) * width
        self._pace = Pace(rate)
        self._held: Reading = None

    def read(self) -> "Reading":
        if self._held is not None:
            sample, self._held = self._held, None
            return sample
        due = self._pace.due()
        if not due:
            return None
        try:
            sample = tuple(self._poll())
        except OSError:
            self.errors += 1
            return due
        if self._is_imu:
            self._watch(sample[:3])
        if due == 1:
            return sample
        self.overflows += 1
        self._held = sample
        return due - 1

    def _call_methods(self) -> "Sequence[float]":
        sample = [value * GRAVITY for value in self._driver.accel()]
        if self._with_gyro:
            sample.extend(value * RADIANS_PER_DEGREE for value in self._driver.gyro())
        return sample

    def _read_properties(self) -> "Sequence[float]":
        sample = tuple(self._driver.acceleration)
        return sample + tuple(self._driver.gyro) if self._with_gyro else sample
