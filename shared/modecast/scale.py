"""Each channel's level, variance and range, tracked causally."""

from .arrays import TINY, Array, clip, dot, floats, greatest, least, np, store, zeros
from .plan import Plan
from .ring import Ring

_LEVEL_SECONDS = 1.2
_VARIANCE_SECONDS = 8.0
_RANGE_SECONDS = 4.0
# Lets a smooth signal's forecast run somewhat beyond what has been seen.
_RANGE_MARGIN = 3.0


class Scale:
    def __init__(self, plan: Plan, level: Array) -> None:
        channels = plan.channels
        self.level = level
        self.variance = zeros(channels) + TINY
        # Zero for a constant channel, which has nothing to tell.
        self.inverse_deviation = zeros(channels)
        # How far from the latest sample a forecast may lie.
        self.max_rise = zeros(channels)
        self.max_fall = zeros(channels)
        self._averager = floats([1 / plan.stride] * plan.stride)
        self._level_gain = plan.stride / (_LEVEL_SECONDS * plan.row_pace)
        self._variance_gain = plan.decision_rows / (_VARIANCE_SECONDS * plan.row_pace)
        self._range_rows = int(_RANGE_SECONDS * plan.row_pace)
        self._expected_span: Array | None = None
        # Until the gains take over, both are plain means.
        self._level_count = self._variance_count = 0

    def expect(self, mean: Array, variance: Array) -> None:
        """Until the signal has shown its own level and scale, take it to have these."""
        store(self.level, mean)
        self._expected_span = np.sqrt(variance) * 2.0
        store(self.max_rise, self._expected_span * _RANGE_MARGIN)
        store(self.max_fall, -self.max_rise)
        self._set_variance(variance)
        self._variance_count = 3
        self._level_count = int(1 / self._level_gain)

    def follow_level(self, newest_rows: Array) -> None:
        gain = self._level_gain
        if self._level_count * gain < 1:
            self._level_count += 1
            gain = 1 / self._level_count
        change = dot(self._averager, newest_rows)
        change -= self.level
        change *= gain
        self.level += change

    def follow_variance(self, mean: Array, variance: Array, trust: "Array | None") -> None:
        """Take in a window's statistics."""
        gain = self._variance_gain
        if self._variance_count * gain < 1:
            self._variance_count += 1
            gain = 1 / self._variance_count
        change = mean - self.level
        change *= change
        change += variance
        change -= self.variance
        if trust is not None:
            change *= trust
        change *= gain
        self._set_variance(self.variance + change)

    def follow_range(self, ring: Ring) -> "tuple[Array, Array]":
        """Bounds that recent samples keep well within. Nothing older may outweigh them."""
        recent = ring.latest(self._range_rows)
        low, high = least(recent, axis=0), greatest(recent, axis=0)
        span = high - low
        if self._expected_span is not None:
            span = np.maximum(span, self._expected_span)
            if len(recent) >= self._range_rows // 3:
                self._expected_span = None
        store(self.max_rise, span * _RANGE_MARGIN)
        store(self.max_fall, span * -_RANGE_MARGIN)
        low -= span
        high += span
        store(self.level, clip(self.level, low, high))
        self._set_variance(np.minimum(self.variance, span * span * 4.0))
        return low, high

    def _set_variance(self, variance: Array) -> None:
        # Below this, a difference from the level is rounding error.
        resolution = self.level * self.level * 1e-12 + TINY
        store(self.variance, np.maximum(variance, resolution))
        store(self.inverse_deviation, (self.max_rise > 0) / np.sqrt(self.variance))
