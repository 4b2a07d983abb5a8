"""What tells one motion from another: each channel's level and energy, and their dynamics."""

from .arrays import TINY, Array, clip, dot, least, np, raw, store, total, zeros
from .plan import RHYTHM_LAGS, Plan
from .ring import Ring

# As shares of a window.
_ROUGHNESS_LAG = 0.027
_RHYTHM_LAGS = (0.0, 0.067, 0.19)
_OVERALL_WINDOWS = 230
# A window may count as this many overall variances at most, so a wild one does not blind us.
_MAX_GROWTH = 300.0

# Differences below these shares of a channel's overall variance do not matter.
_LEVEL_FLOOR = 0.16
_ENERGY_FLOOR = 0.02
_ROUGHNESS_FLOOR = 0.003
_LEVEL_WEIGHT = 1.9
_LEVEL_SATURATION = 0.43
_ENERGY_WEIGHT = 0.7
_ROUGHNESS_WEIGHT = 0.4
_PITCH_WEIGHT = 1.3
_RHYTHM_WEIGHT = 2.6


class Signature:
    """`latest` describes the last window of the ring.

    It holds each channel's mean, variance and roughness (half its mean squared change), and then
    the rhythm: the channels' mean autocorrelation at a few lags.
    """

    def __init__(self, plan: Plan) -> None:
        channels, rows = plan.channels, plan.window_rows
        self.latest = zeros(3 * channels + RHYTHM_LAGS)
        self._by_channel = self.latest[: 3 * channels].reshape((3, channels))
        self.mean, self.variance = self._by_channel[0], self._by_channel[1]
        self.is_whole = self.is_usable = False
        self._rows = rows
        self._lag = max(1, round(_ROUGHNESS_LAG * rows))
        self._rhythm_lags = [max(1, round(lag * rows)) * channels for lag in _RHYTHM_LAGS]
        self.overall_mean = zeros(channels)
        self.overall_variance = zeros(channels)
        self._says = zeros(channels) + 1 / channels
        self._count = 0

    def measure(self, ring: Ring, trust: "Array | None") -> None:
        window = ring.latest(self._rows)
        count = len(window)
        self.is_whole = count == self._rows
        self.is_usable = 2 * count >= self._rows
        # From the last row first, so that a constant channel gives exact zeros.
        last = window[-1]
        centred = window - last
        mean = total(centred, axis=0)
        mean *= 1 / count
        store(self.mean, mean + last)
        store(self.variance, np.std(centred, axis=0))
        self.variance *= self.variance
        if not self.is_usable:
            return
        changes = window[self._lag :] - window[: -self._lag]
        changes *= changes
        store(self._by_channel[2], total(changes, axis=0) * (0.5 / len(changes)))

        # A channel that is nearly at rest has little say in the rhythm.
        spread = np.sqrt(self.variance + self.overall_variance * _ENERGY_FLOOR + TINY)
        centred -= mean
        centred *= (1.0 if trust is None else trust) / spread
        flat = centred.reshape((centred.size,))
        # Constant and absent channels would only dilute the rest.
        moving = np.ceil(np.minimum(self.overall_variance + self.variance, 1.0))
        if trust is not None:
            moving *= trust
        voters = max(1.0, float(total(moving)))
        store(self._says, moving * (1 / voters))
        share = len(mean) / voters
        for index, lag in enumerate(self._rhythm_lags):
            rhythm = float(dot(flat[lag:], flat[:-lag])) * share / (len(flat) - lag)
            raw(self.latest)[index - RHYTHM_LAGS] = rhythm

    def hold_overall(self) -> None:
        """The overall figures came from a model: go on from them, not from the first windows."""
        self._count = _OVERALL_WINDOWS

    def borrow(self, stored: Array, trust: Array) -> None:
        """A bridged channel says nothing, so it repeats what a regime already holds."""
        held = stored[:-RHYTHM_LAGS].reshape(self._by_channel.shape)
        self._by_channel *= trust
        self._by_channel += held * (1.0 - trust)

    def follow_overall(self, trust: "Array | None") -> None:
        overall = self.overall_variance
        self._count = min(self._count + 1, _OVERALL_WINDOWS)
        gain = 1 / self._count if trust is None else trust * (1 / self._count)
        shift = self.mean - self.overall_mean
        if least(overall) == 0:
            # A channel that has not varied yet starts afresh from this window.
            fresh = overall == 0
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

    def distances(self, signature: Array, stored: Array) -> Array:
        """From `signature` to each row of `stored`. About 1 is another motion."""
        one = len(self.mean)
        two, three = 2 * one, 3 * one
        overall = self.overall_variance + TINY * 1e3
        variance, variances = signature[one:two], stored[:, one:two]

        level = abs(stored[:, :one] - signature[:one])
        level /= np.sqrt(variances + (variance + overall * _LEVEL_FLOOR))
        level = np.minimum(level, 1e3)
        level *= level
        level *= _LEVEL_SATURATION
        level += 1.0
        distance = np.log(level)
        distance *= _LEVEL_WEIGHT

        energy = _log_ratio(variances, variance, overall * _ENERGY_FLOOR)
        roughness = _log_ratio(
            stored[:, two:three], signature[two:three], overall * _ROUGHNESS_FLOOR
        )
        for term, weight in (
            (roughness - energy, _PITCH_WEIGHT),
            (energy, _ENERGY_WEIGHT),
            (roughness, _ROUGHNESS_WEIGHT),
        ):
            term *= term
            term *= weight
            distance += term
        rhythm = stored[:, three:] - signature[three:]
        rhythm *= rhythm
        return dot(distance, self._says) + total(rhythm, axis=1) * _RHYTHM_WEIGHT


def _log_ratio(stored: Array, latest: Array, floor: Array) -> Array:
    ratio = np.log(stored + floor)
    ratio -= np.log(latest + floor)
    return ratio
