"""What tells one motion from another: each channel's level and energy, and their common pitch."""

from .arrays import TINY, Array, clip, const, dot, floats, np, raw, store, total, zeros
from .plan import Plan, feature_counts

# The pitch compares rows that are this share of a window apart.
_PITCH_LAG = const(0.04)
_OVERALL_WINDOWS = const(100)
# A window may count as this many overall variances at most, so a wild one does not blind us.
_MAX_GROWTH = const(300.0)
# Of a squared level: less variance than this is rounding error.
_RESOLUTION = const(1e-11)

# As shares of a channel's overall variance: less energy is all alike, and so are nearer levels.
_ENERGY_FLOOR = const(0.012)
_LEVEL_RIDGE = const(0.026)
# Variances of logarithms.
_ENERGY_RIDGE = const(0.03)
_PITCH_RIDGE = const(0.01)
_UNKNOWN = const(1e30)


class Signature:
    """`latest` describes the last window: the pitch, each channel's mean, and its log variance.

    The pitch is the channels' mean log ratio of the variance of their changes to their own.

    What counts as a difference follows the signal's overall scale, and is applied only when
    comparing, so what a regime stores never goes stale. Features below `floor` count as at it,
    `ridge` is added to their variances, and `says` is 0 for those of constant or bridged channels.
    """

    def __init__(self, plan: Plan) -> None:
        channels = plan.channels
        size = self.size = feature_counts(channels)[0]
        self.latest = zeros(size)
        self.mean = self.latest[1 : 1 + channels]
        self.variance = zeros(channels)
        self.overall_mean = zeros(channels)
        self.overall_variance = zeros(channels)
        self.floor, self.ridge, self.says = zeros(size), zeros(size), zeros(size)
        self.floor -= _UNKNOWN
        self.voters = self._count = 0
        self._log_variance = self.latest[1 + channels :]
        self._least_variance = zeros(channels)
        self._lag = max(1, round(_PITCH_LAG * plan.window_rows))
        self.weigh(None)

    def measure(self, window: Array) -> None:
        variance = np.std(window, axis=0)
        variance *= variance
        raw(self.variance)[:] = raw(variance)
        raw(self.mean)[:] = raw(np.mean(window, axis=0))
        lag = self._lag
        if len(window) > lag:
            variance += self._least_variance
            raw(self._log_variance)[:] = raw(np.log(variance))
            pitch = np.std(window[lag:] - window[:-lag], axis=0)
            pitch *= pitch
            pitch += self._least_variance
            pitch /= variance
            said = dot(np.log(pitch), self.says[-(self.size // 2) :])
            raw(self.latest)[0] = said / (self.voters // 2 or 1)

    def hold_overall(self) -> None:
        """The overall figures came from a model: go on from them, not from the first windows."""
        self._count = _OVERALL_WINDOWS
        self.weigh(None)

    def follow_overall(self, trust: "Array | None") -> None:
        overall = self.overall_variance
        self._count = min(self._count + 1, _OVERALL_WINDOWS)
        gain = 1 / self._count if trust is None else trust * (1 / self._count)
        shift = self.mean - self.overall_mean
        if self.voters < self.size:
            # A channel that has not varied yet starts afresh from this window.
            fresh = overall <= self._resolution()
            self.overall_mean += shift * fresh
            shift -= shift * fresh
            overall += self.variance * fresh * gain
        limit = overall * _MAX_GROWTH
        reach = np.sqrt(limit)
        shift = clip(shift, -reach, reach)
        self.overall_mean += shift * gain
        shift *= shift
        shift += np.minimum(self.variance, limit)
        shift -= overall
        shift *= gain
        overall += shift

    def weigh(self, trust: "Array | None") -> None:
        """Bring the floor, the ridge and the says up to date."""
        overall, resolution = self.overall_variance, self._resolution()
        floor = overall * _ENERGY_FLOOR
        raw(self._least_variance)[:] = raw(floor * 0.01 + resolution)
        floor += self._least_variance
        floor += resolution
        channels = len(floor)
        store(self.floor[-channels:], np.log(floor))
        if trust is not None or self.voters < self.size:
            trusted = [1.0] * channels if trust is None else trust.tolist()
            moving = ((overall > resolution) * floats(trusted)).tolist()
            store(self.says, floats([max(moving)] + moving * 2))
            self.voters = int(total(self.says))
            store(self.ridge, floats([_PITCH_RIDGE] + [_ENERGY_RIDGE] * 2 * channels))
        resolution += overall * _LEVEL_RIDGE
        store(self.ridge[1 : 1 + channels], resolution)
        if trust is not None:
            # Under so wide a ridge, a bridged channel drops out of every comparison.
            self.ridge += (1.0 - floats([1.0] + trusted * 2)) * _UNKNOWN

    def distances(self, features: Array, centres: Array, scatters: Array) -> "list[float]":
        """A rough measure, blind to correlations: the mean deviations from each row's centre."""
        gaps = np.maximum(centres, self.floor)
        gaps -= np.maximum(features, self.floor)
        gaps /= np.sqrt(scatters + self.ridge)
        voters = self.voters or 1
        return [distance / voters for distance in total(abs(gaps), axis=1).tolist()]

    def _resolution(self) -> Array:
        resolution = self.overall_mean * self.overall_mean
        resolution *= _RESOLUTION
        resolution += TINY
        return resolution
