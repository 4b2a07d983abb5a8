"""Find the way among a model's regimes: the first one, and their names. Imported with a model."""

from .arrays import TINY, Array, clip, const, np, total
from .parts import Parts

# A first sample that lies further out than this, on average, suggests no regime.
_GUESS_DEVIATIONS = const(1.5)
_WINDOWS_TO_SEARCH = const(3)
# An unnamed regime goes by the name of the likeliest one within this many deviations.
_NAME_REACH = const(5.0)


class Guide:
    """While `is_searching`, there have been too few windows since the model was loaded to trust
    the regime in force. `named` lists the slots that have names.
    """

    def __init__(self, parts: Parts) -> None:
        regimes = parts.bank.regimes
        self.name = ""
        self.named = [slot for slot, regime in enumerate(regimes) if regime.name]
        self._parts = parts
        self._known = [slot for slot, regime in enumerate(regimes) if regime.windows]
        self._searches = _WINDOWS_TO_SEARCH if self._known else 0

    @property
    def is_searching(self) -> bool:
        return self._searches > 0

    def guess(self, sample: Array) -> None:
        """Start in the regime in which the very first sample, mostly a posture, is likeliest."""
        parts, bank, channels = self._parts, self._parts.bank, len(sample)
        floor = parts.signature.overall_variance * 0.03 + TINY
        variances = bank.energies + bank.scatters[:, 1 : 1 + channels] + floor
        misfit = abs(bank.centres[:, 1 : 1 + channels] - sample) / np.sqrt(variances)
        misfit = np.minimum(misfit, 1e3)
        scores = total(misfit * misfit + np.log(variances), axis=1).tolist()
        slot = min(self._known, key=lambda slot: scores[slot])
        if np.mean(misfit[slot]) < _GUESS_DEVIATIONS:
            bank.enter(slot, is_first=True)
            # Where the sample lies far out, it is a better level than the regime's mean.
            reach = np.sqrt(bank.variance(slot)) * 2.0
            level = clip(bank.mean(slot), sample - reach, sample + reach)
            parts.scale.expect(level, bank.variance(slot))
            parts.recall()

    def search(self, best: int, fits: bool) -> None:
        """Go straight to the best regime for the latest window."""
        self._searches -= 1
        self._parts.bank.enter(best, is_first=fits)

    def take_name(self) -> None:
        """On a change of regime. One with no name keeps the last until `find_name` is called."""
        bank = self._parts.bank
        self.name = bank.regimes[bank.current].name or self.name

    def find_name(self) -> None:
        bank = self._parts.bank
        self.name = bank.regimes[bank.current].name
        if self.named and not self.name:
            signature, distances = self._parts.signature, bank.distances_from(bank.current)
            near = [slot for slot in self.named if distances[slot] < _NAME_REACH]
            # A Laplace likelihood: by distance alone, the broadest regime would name everything.
            volumes = total(np.log(bank.scatters + signature.ridge), axis=1).tolist()
            weight = 0.5 / (signature.voters or 1)
            if near:
                best = min(near, key=lambda slot: distances[slot] + volumes[slot] * weight)
                self.name = bank.regimes[best].name
