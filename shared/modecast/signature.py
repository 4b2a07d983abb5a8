"""What tells one motion from another: each channel's level, energy and roughness."""

from .arrays import TINY, Array, clip, dot, least, np, store, total, zeros
from .plan import Plan
from .ring import Ring

_ROUGHNESS_SECONDS = 0.04
_OVERALL_WINDOWS = 230
# A window may count as this many overall variances at most, so a wild one does not blind us.
_MAX_GROWTH = 300.0

# Differences below these shares of a channel's overall variance do not matter.
_LEVEL_FLOOR = 0.15
_ENERGY_FLOOR = 0.014
_ROUGHNESS_FLOOR = 0.0045
_LEVEL_WEIGHT = 2.8
_LEVEL_SATURATION = 0.43
_ENERGY_WEIGHT = 0.6
_ROUGHNESS_WEIGHT = 0.43
_PITCH_WEIGHT = 0.8


class Signature:
    """`latest` has three rows: a window's mean, its variance, and half its mean squared change."""

    def __init__(self, plan: Plan) -> None:
        self.latest = zeros(3, plan.channels)
        self.mean, self.variance, self._roughness = self.latest[0], self.latest[1], self.latest[2]
        self.is_whole = False
        self._rows = plan.window_rows
        self._lag = max(1, round(_ROUGHNESS_SECONDS * plan.window_rows / 1.5))
        self._overall_mean = zeros(plan.channels)
        self._overall_variance = zeros(plan.channels)
        self._count = 0

    def measure(self, ring: Ring) -> None:
        window = ring.latest(self._rows)
        count = len(window)
        self.is_whole = count == self._rows
        # From the last row first, so that a constant channel gives exact zeros.
        last = window[-1]
        centred = window - last
        mean = total(centred, axis=0)
        mean *= 1 / count
        store(self.mean, mean + last)
        store(self.variance, np.std(centred, axis=0))
        self.variance *= self.variance
        if self.is_whole:
            changes = window[self._lag :] - window[: -self._lag]
            changes *= changes
            store(self._roughness, total(changes, axis=0) * (0.5 / len(changes)))

    def follow_overall(self, trust: "Array | None") -> None:
        overall = self._overall_variance
        self._count = min(self._count + 1, _OVERALL_WINDOWS)
        gain = 1 / self._count if trust is None else trust * (1 / self._count)
        shift = self.mean - self._overall_mean
        if least(overall) == 0:
            # A channel that has not varied yet starts afresh from this window.
            fresh = overall == 0
            self._overall_mean += shift * fresh
            shift -= shift * fresh
            overall += self.variance * fresh * gain
        limit = overall * _MAX_GROWTH
        reach = np.sqrt(limit)
        shift = clip(shift, -reach, reach)
        self._overall_mean += shift * gain
        shift *= shift
        shift += np.minimum(self.variance, limit)
        shift -= overall
        shift *= gain
        overall += shift

    def distances(self, signature: Array, stored: Array) -> Array:
        """From `signature` to each row of `stored`, a flattened signature. About 1 is unlike."""
        channels = len(self._overall_variance)
        overall = self._overall_variance + TINY * 1e3
        variances = stored[:, channels : 2 * channels]

        level = abs(stored[:, :channels] - signature[0])
        level /= np.sqrt(variances + (signature[1] + overall * _LEVEL_FLOOR))
        level = np.minimum(level, 1e3)
        level *= level
        level *= _LEVEL_SATURATION
        level += 1.0
        distance = np.log(level)
        distance *= _LEVEL_WEIGHT

        energy = _log_ratio(variances, signature[1], overall * _ENERGY_FLOOR)
        roughness = _log_ratio(stored[:, 2 * channels :], signature[2], overall * _ROUGHNESS_FLOOR)
        for term, weight in (
            (roughness - energy, _PITCH_WEIGHT), (energy, _ENERGY_WEIGHT),
            (roughness, _ROUGHNESS_WEIGHT),
        ):  # fmt: skip
            term *= term
            term *= weight
            distance += term
        # Constant and absent channels would only dilute the others.
        moving = (self._overall_variance > 0) * 1.0
        return dot(distance, moving) * (1 / max(1.0, float(total(moving))))


def _log_ratio(stored: Array, latest: Array, floor: Array) -> Array:
    ratio = np.log(stored + floor)
    ratio -= np.log(latest + floor)
    return ratio
