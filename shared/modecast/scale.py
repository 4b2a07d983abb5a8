"""Each channel's level, variance and range, tracked causally."""

from .arrays import TINY, Array, clip, const, greatest, least, np, store, zeros
from .embedding import Embedding
from .plan import Plan
from .ring import Ring

_LEVEL_SECONDS = const(2.0)
_LEVEL_STRIDES = const(12)
_MEAN_SECONDS = const(15.0)
_VARIANCE_SECONDS = const(30.0)
_RANGE_SECONDS = const(4.0)
# Lets a smooth signal's forecast run somewhat beyond what has been seen.
_RANGE_MARGIN = const(3.0)
# Variances, over the square of the range.
_LEAST_VARIANCE = const(0.02)
_MOST_VARIANCE = const(4.0)
_WILD = const(1000.0)


class Scale:
    """The level is the embedding's. `mean`, a much slower one, is kept less the level."""

    def __init__(self, plan: Plan, embedding: Embedding, mean: Array) -> None:
        channels = plan.channels
        self._embedding = embedding
        self.level = embedding.level
        self._mean = mean
        self.variance = zeros(channels) + TINY
        # Zero for a constant channel, which has nothing to tell.
        self.inverse_deviation = zeros(channels)
        # How far from the latest sample a forecast may lie.
        self.max_rise = zeros(channels)
        self.max_fall = zeros(channels)
        self._level_span = max(_LEVEL_STRIDES, round(_LEVEL_SECONDS * plan.row_pace / plan.stride))
        self._mean_span = round(_MEAN_SECONDS * plan.row_pace / plan.stride)
        self._variance_span = round(_VARIANCE_SECONDS * plan.row_pace / plan.decision_rows)
        self._range_rows = int(_RANGE_SECONDS * plan.row_pace)
        self._expected_span: Array | None = None
        # Until their spans are reached, all are plain means.
        self._level_count = self._variance_count = 0

    def expect(self, mean: Array, variance: Array) -> None:
        """Until the signal has shown its own level and scale, take it to have these."""
        self._embedding.move_level(mean)
        self._expected_span = np.sqrt(variance) * 2.0
        store(self.max_rise, self._expected_span * _RANGE_MARGIN)
        store(self.max_fall, -self.max_rise)
        self._set_variance(variance)
        self._variance_count = 3
        self._level_count = self._level_span

    def follow_level(self, newest_rows: Array) -> None:
        count = self._level_count = min(self._level_count + 1, self._mean_span)
        level = np.mean(newest_rows, axis=0)
        level -= self.level
        level *= 1 / min(count, self._level_span)
        level += self.level
        self._mean -= self._embedding.move_level(level)
        self._mean *= 1 - 1 / count

    def follow_variance(self, mean: Array, variance: Array, trust: "Array | None") -> None:
        """Take in a window's statistics."""
        self._variance_count = min(self._variance_count + 1, self._variance_span)
        change = mean - self.level
        change *= change
        change += variance
        change -= self.variance
        if trust is not None:
            change *= trust
        change *= 1 / self._variance_count
        self._set_variance(self.variance + change)

    def follow_range(self, ring: Ring) -> None:
        """Find bounds that recent samples keep well within. Nothing older may outweigh them."""
        recent = ring.latest(self._range_rows)
        middle, span = least(recent, axis=0), greatest(recent, axis=0)
        span -= middle
        middle += span * 0.5
        if self._expected_span is not None:
            span = np.maximum(span, self._expected_span)
            if len(recent) >= self._range_rows // 3:
                self._expected_span = None
        store(self.max_rise, span * _RANGE_MARGIN)
        store(self.max_fall, -self.max_rise)
        span *= span
        is_sound = self.variance <= (span + self._resolution()) * _WILD
        if not np.all(is_sound):
            self._forget_burst(middle, is_sound)
        # The variance is slow, so at an onset, or on coming to rest, the range has to lead it.
        self._set_variance(clip(self.variance, span * _LEAST_VARIANCE, span * _MOST_VARIANCE))

    def _forget_burst(self, middle: Array, is_sound: Array) -> None:
        """Start the other channels afresh from the `middle` of their range."""
        self.variance *= is_sound
        self._mean *= is_sound
        self._embedding.move_level(middle + (self.level - middle) * is_sound)
        self._embedding.confine(self.max_rise)

    def _resolution(self) -> Array:
        """Below this variance, a difference from the level is rounding error."""
        resolution = self.level * 1e-6
        resolution *= resolution
        resolution += TINY
        return resolution

    def _set_variance(self, variance: Array) -> None:
        store(self.variance, np.maximum(variance, self._resolution()))
        store(self.inverse_deviation, (self.max_rise > 0) / np.sqrt(self.variance))
