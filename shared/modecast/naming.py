"""Tell apart named motions that are too alike for the bank, such as two turns of one joint.

Imported only with a model.
"""

from .arrays import TINY, Array, dot, np, take, total, zeros
from .plan import Plan
from .ring import Ring
from .signature import Signature

# Of a channel's overall variance, as for the signature.
_FLOOR = 0.003
_MAX_DEVIATIONS = 6.0
# A motion's own windows average 1.
_MAX_MISFIT = 2.0


def feature_count(channels: int) -> int:
    return 3 * channels + channels * (channels - 1) // 2


class Namer:
    """A diagonal Gaussian for each name, over the signature and the channels' correlations."""

    def __init__(self, plan: Plan, signature: Signature, ring: Ring, slots: "list[int]") -> None:
        channels = plan.channels
        self.slots = slots
        self.means = zeros(len(slots), feature_count(channels))
        self.deviations = zeros(len(slots), feature_count(channels))
        self._signature = signature
        self._ring = ring
        self._rows = plan.window_rows
        self._pairs = [a * channels + b for a in range(channels) for b in range(a)]

    def features(self) -> Array:
        signature = self._signature
        channels = len(signature.mean)
        floor = signature.overall_variance * _FLOOR + TINY
        parts = [
            signature.mean,
            np.log(signature.variance + floor),
            np.log(signature.latest[2 * channels : 3 * channels] + floor * 0.1),
        ]
        if self._pairs:
            window = self._ring.latest(self._rows)[::2] - signature.mean
            window /= np.sqrt(signature.variance + floor)
            products = dot(window.T, window).reshape((channels * channels,))
            parts.append(take(products, self._pairs) * (1 / len(window)))
        return np.concatenate(tuple(parts))

    def likeliest(self, candidates: "list[int]") -> "int | None":
        """Which of these slots the latest window is most like; None if it is like none of them.

        That happens with another wearer, for whom such fine differences do not hold.
        """
        misfit = abs(self.means - self.features())
        misfit /= self.deviations
        misfit = np.minimum(misfit, _MAX_DEVIATIONS)
        misfit *= misfit
        scores = total(misfit + np.log(self.deviations) * 2.0, axis=1).tolist()
        best = min(candidates, key=lambda slot: scores[self.slots.index(slot)])
        return best if np.mean(misfit[self.slots.index(best)]) < _MAX_MISFIT else None
