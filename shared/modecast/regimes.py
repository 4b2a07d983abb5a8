"""A bounded bank of regimes: recognise one, update it, start one, and merge or evict."""

import math

from .arrays import TINY, Array, np, store, total, zeros
from .lessons import trust_of
from .plan import Plan
from .signature import Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .naming import Namer

# Counts are of decisions, one or two a second.
_WINDOWS_TO_RETURN = 3
_WINDOWS_TO_NAME = 2
_WINDOWS_TO_LEAVE = 2
WINDOWS_TO_SETTLE = 9
_WINDOWS_REMEMBERED = 90
_MAX_WINDOWS = 100_000
FITS_REMEMBERED = 8
_RECALL = 0.6
_LONG_ABSENCE_SECONDS = 20.0

# A regime reaches this far, plus a multiple of how far its own windows scatter.
_BASE_REACH = 1.15
_SCATTER_REACH = 2.1
_FIRST_SCATTER = 0.6
# A stored regime takes over when it is this much nearer, and the current one is no close fit.
_RETURN_RATIO = 0.3
_RECOGNITION = 0.26
_CLOSE = 0.19
_GUESS_DEVIATIONS = 1.5
_NAME_TIE = 2.0
_NAME_REACH = 3.0
_IDS = 256


class Regime:
    """A slot of the bank; `windows` is 0 while it is free. Its arrays are rows of the bank's."""

    def __init__(self) -> None:
        self.id = 0
        self.name = ""
        self.windows = 0
        self.idle = 0
        self.fits = 0
        self.responses = 0
        self.reset_scatter()

    def reset_scatter(self) -> None:
        # A float of its own from the start, so that live memory does not grow as slots fill.
        self.scatter = _FIRST_SCATTER * 1.0

    def is_settled(self) -> bool:
        return self.windows >= WINDOWS_TO_SETTLE or bool(self.name)

    def reach(self) -> float:
        return _BASE_REACH + _SCATTER_REACH * self.scatter


class Bank:
    """`current` is the slot in force, `stay` how many decisions it has been so.

    Named regimes come from a model. They keep their signatures, and are never evicted.
    """

    def __init__(self, plan: Plan, signature: Signature) -> None:
        self.regimes = [Regime() for _ in range(plan.regimes)]
        self.signatures = zeros(plan.regimes, len(signature.latest))
        self.operators = zeros(plan.regimes, plan.operator_size)
        self.responses = zeros(plan.regimes, plan.response_size)
        self.current = 0
        self.stay = 0
        self.novelty = 0.0
        self.is_steady = True
        self.name = ""
        self.is_searching = False
        self.namer: Namer | None = None
        self._plan = plan
        self._signature = signature
        self._distances = zeros(plan.regimes)
        self._misfits = self._rival_wins = 0
        self._last_id = 0
        self._absence = 0.0

    def ids(self) -> "list[int]":
        current = self.regimes[self.current]
        return [regime.id for regime in self.regimes if regime.windows or regime is current]

    def slot_of(self, regime_id: int) -> int:
        for slot, regime in enumerate(self.regimes):
            if regime.id == regime_id and (regime.windows or slot == self.current):
                return slot
        raise ValueError(f"regime must be one of {self.ids()}, not {regime_id!r}")

    def rows_held(self) -> int:
        """How long the current motion has lasted: it is recognised about one window in."""
        return self.stay * self._plan.decision_rows + self._plan.window_rows

    def variance(self, slot: int) -> Array:
        channels = self._plan.channels
        return self.signatures[slot][channels : 2 * channels]

    def response_weights(self, recent_variance: Array, patchy: int) -> Array:
        """Gives each sound channel the same say in the current regime's free response."""
        channels = self._plan.channels
        weights = (1 / channels) / np.maximum(self.variance(self.current), recent_variance * 0.01)
        return weights * trust_of(patchy, channels) if patchy else weights

    def recall(self, operators: Array) -> bool:
        """On coming back to a regime, move `operators` toward what it learnt. True if moved."""
        fits = self.regimes[self.current].fits
        # A regime that was only just left, or never well learnt, has less to add.
        share = _RECALL * fits / FITS_REMEMBERED * min(1.0, self._absence / _LONG_ABSENCE_SECONDS)
        if share < _RECALL / 3:
            return False
        if self._absence == math.inf:  # just found in a model: nothing has been learnt here yet
            share = 1.0
        _move(operators, self.operators[self.current], share)
        return True

    def absorb_operators(self, operators: Array) -> None:
        regime = self.regimes[self.current]
        regime.fits = min(regime.fits + 1, FITS_REMEMBERED)
        _move(self.operators[self.current], operators, 1 / regime.fits)

    def absorb_response(self, response: Array) -> None:
        regime = self.regimes[self.current]
        regime.responses = min(regime.responses + 1, 2 * _WINDOWS_REMEMBERED)
        _move(self.responses[self.current], response, 1 / regime.responses)

    def compare(self, trust: "Array | None") -> None:
        signature = self._signature
        if trust is not None:
            signature.borrow(self.signatures[self.current], trust)
        store(self._distances, signature.distances(signature.latest, self.signatures))

    def _favourite(self, distances: "list[float]") -> "int | None":
        """The likeliest of the named regimes that the window lies within."""
        slots = self.namer.slots if self.namer else []
        near = [slot for slot in slots if distances[slot] < self.regimes[slot].reach()]
        if not near:
            return None
        nearest = min(near, key=lambda slot: distances[slot])
        near = [slot for slot in near if distances[slot] < _NAME_TIE * distances[nearest]]
        likeliest = self.namer.likeliest(near) if self.namer and len(near) > 1 else None
        return nearest if likeliest is None else likeliest

    def decide(self) -> bool:
        """Act on the last comparison. True if another regime is now in force."""
        regimes, distances = self.regimes, self._distances.tolist()
        before = self.current
        regime, distance = regimes[before], distances[before]
        if self.is_searching:
            return self._search(distances)
        if not regime.windows:
            self._learn(0.0)
            return False

        # Each regime's distance as a share of its reach; only settled ones count as known.
        rival, rival_share = before, math.inf
        for slot, other in enumerate(regimes):
            other.idle = min(other.idle + 1, _MAX_WINDOWS)
            share = distances[slot] / other.reach()
            if slot != before and other.is_settled() and share < rival_share:
                rival, rival_share = slot, share
        favourite = self._favourite(distances)
        if favourite is not None and favourite != before:
            rival, rival_share = favourite, distances[favourite] / regimes[favourite].reach()
        # A young regime may be the passage between two motions, or a known one not yet recognised.
        young = not regime.is_settled()
        share = distance / regime.reach()
        strangeness = rival_share if young else min(share, rival_share)
        self.novelty = 0.0 if strangeness == math.inf else 1 - 1 / (1 + strangeness * strangeness)

        self._misfits = self._misfits + 1 if share > 1 else 0
        leaving = self._misfits >= _WINDOWS_TO_LEAVE
        if self._rival_takes_over(distances, rival, rival_share, rival == favourite):
            if young:
                self._discard(regime)
            self._enter(rival)
            distance = distances[rival]
        elif leaving:
            slot = before if young else self._free_slot()
            if not regimes[slot].name:
                self._start(slot, needs_id=not young)
                distance = 0.0
            elif rival_share < share:  # names fill the bank, so the nearest has to do
                self._enter(rival)
                distance = distances[rival]
        self.is_steady = not (self._misfits or self._rival_wins)
        if young or not self._misfits:
            self._learn(distance)
        self.stay = min(self.stay + 1, _MAX_WINDOWS)
        self._find_name(distances)
        return self.current != before

    def _rival_takes_over(
        self, distances: "list[float]", rival: int, rival_share: float, is_favourite: bool
    ) -> bool:
        regime, distance = self.regimes[self.current], distances[self.current]
        young, leaving = not regime.is_settled(), self._misfits >= _WINDOWS_TO_LEAVE
        if self.regimes[rival].name:
            # A named regime was learnt whole and is meant to be found, so less evidence will do.
            wins = is_favourite
            needed = 1 if self._misfits else _WINDOWS_TO_NAME
        else:
            is_nearer = distance > _CLOSE and distances[rival] < distance * _RETURN_RATIO
            is_recognised = rival_share < _RECOGNITION
            wins = (is_nearer and rival_share < 1) or (is_recognised and (young or leaving))
            needed = 1 if leaving and is_recognised else _WINDOWS_TO_RETURN
        self._rival_wins = self._rival_wins + 1 if wins else 0
        return self._rival_wins >= needed

    def start_search(self) -> None:
        """The slots were filled from a model: go to the nearest as soon as there is a window."""
        known = [regime.id for regime in self.regimes if regime.windows]
        self._enter(0)
        self._last_id = max(known) if known else 0
        self.is_searching = bool(known)
        self.is_steady = not known
        self.name = ""

    def guess(self, sample: Array) -> bool:
        """Go to the regime in which a lone sample is likeliest. False if it fits none."""
        channels = len(sample)
        variances = self.signatures[:, channels : 2 * channels] + (
            self._signature.overall_variance * 0.03 + TINY
        )
        misfit = np.minimum(abs(self.signatures[:, :channels] - sample) / np.sqrt(variances), 1e3)
        scores = total(misfit * misfit + np.log(variances), axis=1).tolist()
        known = [slot for slot, regime in enumerate(self.regimes) if regime.windows]
        slot = min(known, key=lambda slot: scores[slot])
        if np.mean(misfit[slot]) > _GUESS_DEVIATIONS:
            return False
        self._enter(slot)
        self._absence = math.inf
        return True

    def _search(self, distances: "list[float]") -> bool:
        known = [slot for slot, regime in enumerate(self.regimes) if regime.windows]
        nearest = min(known, key=lambda slot: distances[slot] / self.regimes[slot].reach())
        favourite = self._favourite(distances)
        self._enter(nearest if favourite is None else favourite)
        if distances[self.current] < self.regimes[self.current].reach():
            self._absence = math.inf
        self.is_searching = not self._signature.is_whole
        self._find_name(distances)
        return True

    def _find_name(self, distances: "list[float]") -> None:
        """A regime with no name of its own goes by that of a named one that is near enough."""
        self.name, nearest = self.regimes[self.current].name, math.inf
        if not self.name:
            for regime, distance in zip(self.regimes, distances):
                if regime.name and distance < min(nearest, _NAME_REACH * regime.reach()):
                    self.name, nearest = regime.name, distance

    def _discard(self, regime: Regime) -> None:
        regime.windows = 0
        if regime.id == self._last_id:
            self._last_id -= 1

    def _learn(self, distance: float) -> None:
        regime = self.regimes[self.current]
        regime.windows = min(regime.windows + 1, _MAX_WINDOWS)
        regime.idle = 0
        if regime.name:
            return
        gain = 1 / min(regime.windows, _WINDOWS_REMEMBERED)
        _move(self.signatures[self.current], self._signature.latest, gain)
        change = min(distance, regime.reach()) - regime.scatter
        regime.scatter += change / min(regime.windows + 4, _WINDOWS_REMEMBERED)

    def _enter(self, slot: int) -> None:
        self.current = slot
        self._absence = self.regimes[slot].idle * self._plan.decision_rows / self._plan.row_pace
        self.stay = self._misfits = self._rival_wins = 0

    def clear(self, slot: int) -> None:
        regime = self.regimes[slot]
        regime.windows = regime.fits = regime.responses = regime.idle = 0
        regime.name = ""
        regime.reset_scatter()
        for table in (self.signatures, self.operators, self.responses):
            row = table[slot]
            row *= 0.0

    def _start(self, slot: int, needs_id: bool) -> None:
        self.clear(slot)
        regime = self.regimes[slot]
        if needs_id:
            taken = self.ids()
            self._last_id = (self._last_id + 1) % _IDS
            while self._last_id in taken:
                self._last_id = (self._last_id + 1) % _IDS
            regime.id = self._last_id
        self._enter(slot)

    def _free_slot(self) -> int:
        """An unused slot, or else that of the unnamed regime seen least for its age."""
        regimes = self.regimes
        others = [slot for slot, regime in enumerate(regimes) if not regime.name]
        if others in ([], [self.current]):
            return self.current
        others = [slot for slot in others if slot != self.current]
        slot = min(others, key=lambda slot: regimes[slot].windows / (regimes[slot].idle + 600))
        if regimes[slot].windows:
            self._merge_away(slot)
        return slot

    def _merge_away(self, slot: int) -> None:
        """Fold a regime into its nearest neighbour, if it lies within that one's reach."""
        regimes, signature = self.regimes, self._signature
        distances = signature.distances(self.signatures[slot], self.signatures).tolist()
        others = [other for other in range(len(regimes)) if other != slot]
        nearest = min(others, key=lambda other: distances[other])
        if distances[nearest] < regimes[nearest].reach() and not regimes[nearest].name:
            windows = regimes[slot].windows + regimes[nearest].windows
            for table in (self.signatures, self.operators, self.responses):
                _move(table[nearest], table[slot], regimes[slot].windows / windows)
            regimes[nearest].windows = min(windows, _MAX_WINDOWS)


def _move(mean: Array, toward: Array, gain: float) -> None:
    change = toward - mean
    change *= gain
    mean += change
