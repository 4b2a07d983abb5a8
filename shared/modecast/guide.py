"""Find the way among a model's regimes: the first one, and their names. Imported with a model."""

import math

from .arrays import TINY, Array, clip, np, total
from .naming import Namer
from .parts import Parts

# A first sample that lies further out than this, on average, suggests no regime.
_GUESS_DEVIATIONS = 1.5
# Named regimes within this factor of the nearest are left to the namer.
_NAME_TIE = 2.0
# An unnamed regime goes by the name of one that it is within this many reaches of.
_NAME_REACH = 3.0


class Guide:
    """While `is_searching`, there has been no whole window since the model was loaded."""

    def __init__(self, parts: Parts, namer: "Namer | None") -> None:
        self.namer = namer
        self.name = ""
        self._parts = parts
        self._known = [slot for slot, regime in enumerate(parts.bank.regimes) if regime.windows]
        self.is_searching = bool(self._known)

    def guess(self, sample: Array) -> None:
        """Start in the regime in which the very first sample, mostly a posture, is likeliest."""
        parts, bank, channels = self._parts, self._parts.bank, len(sample)
        floor = parts.signature.overall_variance * 0.03 + TINY
        variances = bank.signatures[:, channels : 2 * channels] + floor
        misfit = np.minimum(abs(bank.signatures[:, :channels] - sample) / np.sqrt(variances), 1e3)
        scores = total(misfit * misfit + np.log(variances), axis=1).tolist()
        slot = min(self._known, key=lambda slot: scores[slot])
        if np.mean(misfit[slot]) < _GUESS_DEVIATIONS:
            bank.enter(slot, is_first=True)
            # Where the sample lies far out, it is a better level than the regime's mean.
            reach = np.sqrt(bank.variance(slot)) * 2.0
            level = clip(bank.mean(slot), sample - reach, sample + reach)
            parts.scale.expect(level, bank.variance(slot))
            parts.recall()

    def search(self, distances: "list[float]") -> None:
        bank = self._parts.bank
        slot = self.favourite(distances)
        if slot is None:
            slot = min(self._known, key=lambda slot: distances[slot] / bank.regimes[slot].reach())
        bank.enter(slot, is_first=distances[slot] < bank.regimes[slot].reach())
        self.is_searching = not self._parts.signature.is_whole
        self.find_name(distances)

    def favourite(self, distances: "list[float]") -> "int | None":
        """The likeliest of the named regimes that the window lies within."""
        regimes = self._parts.bank.regimes
        slots = self.namer.slots if self.namer else []
        near = [slot for slot in slots if distances[slot] < regimes[slot].reach()]
        if not (near and self.namer):
            return None
        nearest = min(near, key=lambda slot: distances[slot])
        tied = [slot for slot in near if distances[slot] < _NAME_TIE * distances[nearest]]
        likeliest = self.namer.likeliest(tied) if len(tied) > 1 else None
        return nearest if likeliest is None else likeliest

    def find_name(self, distances: "list[float]") -> None:
        bank = self._parts.bank
        self.name, nearest = bank.regimes[bank.current].name, math.inf
        if not self.name:
            for regime, distance in zip(bank.regimes, distances):
                if regime.name and distance < min(nearest, _NAME_REACH * regime.reach()):
                    self.name, nearest = regime.name, distance
