"""A bounded bank of regimes: update one, recall it, start one, and merge or evict."""

from .arrays import Array, np, zeros
from .lessons import trust_of
from .plan import Plan
from .signature import Signature

# Counts are of decisions, one or two a second.
WINDOWS_TO_SETTLE = 9
_WINDOWS_REMEMBERED = 90
MAX_WINDOWS = 100_000
FITS_REMEMBERED = 8
_RECALL = 0.6
_LONG_ABSENCE_SECONDS = 20.0

# A regime reaches this far, plus a multiple of how far its own windows scatter.
_BASE_REACH = 1.15
_SCATTER_REACH = 2.1
_FIRST_SCATTER = 0.6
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
        self._plan = plan
        self._signature = signature
        self._last_id = 0
        self._recall = 0.0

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

    def mean(self, slot: int) -> Array:
        return self.signatures[slot][: self._plan.channels]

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
        share, self._recall = self._recall, 0.0
        if share:
            _move(operators, self.operators[self.current], share)
        return share > 0

    def absorb_operators(self, operators: Array) -> None:
        regime = self.regimes[self.current]
        regime.fits = min(regime.fits + 1, FITS_REMEMBERED)
        _move(self.operators[self.current], operators, 1 / regime.fits)

    def absorb_response(self, response: Array) -> None:
        regime = self.regimes[self.current]
        regime.responses = min(regime.responses + 1, 2 * _WINDOWS_REMEMBERED)
        _move(self.responses[self.current], response, 1 / regime.responses)

    def learn(self, distance: float) -> None:
        """Take the latest window, which lies at `distance`, into the current regime."""
        regime = self.regimes[self.current]
        regime.windows = min(regime.windows + 1, MAX_WINDOWS)
        regime.idle = 0
        if regime.name:
            return
        gain = 1 / min(regime.windows, _WINDOWS_REMEMBERED)
        _move(self.signatures[self.current], self._signature.latest, gain)
        change = min(distance, regime.reach()) - regime.scatter
        regime.scatter += change / min(regime.windows + 4, _WINDOWS_REMEMBERED)

    def enter(self, slot: int, is_first: bool = False) -> None:
        """`is_first`: nothing has been learnt since a model was loaded, so recall all it has."""
        regime, plan = self.regimes[slot], self._plan
        self.current, self.stay = slot, 0
        # A regime that was only just left, or never well learnt, has less to add.
        absence = regime.idle * plan.decision_rows / (plan.row_pace * _LONG_ABSENCE_SECONDS)
        worth = regime.fits / FITS_REMEMBERED * (1 if is_first else min(1, absence))
        self._recall = 0.0 if worth < 1 / 3 else 1.0 if is_first else _RECALL * worth

    def return_to(self, slot: int) -> None:
        """A regime that is left before it has settled is dropped, and its id is used again."""
        regime = self.regimes[self.current]
        if not regime.is_settled():
            regime.windows = 0
            if regime.id == self._last_id:
                self._last_id -= 1
        self.enter(slot)

    def clear(self, slot: int) -> None:
        regime = self.regimes[slot]
        regime.windows = regime.fits = regime.responses = regime.idle = 0
        regime.name = ""
        regime.reset_scatter()
        for table in (self.signatures, self.operators, self.responses):
            row = table[slot]
            row *= 0.0

    def start(self) -> bool:
        """Begin a new regime, or an unsettled one anew. False if there is no room."""
        slot = self.current
        if self.regimes[slot].is_settled():
            slot = self._free_slot()
            if self.regimes[slot].name:
                return False
            taken = self.ids()
            self._last_id = (self._last_id + 1) % _IDS
            while self._last_id in taken:
                self._last_id = (self._last_id + 1) % _IDS
            self.regimes[slot].id = self._last_id
        self.clear(slot)
        self.enter(slot)
        return True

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
            regimes[nearest].windows = min(windows, MAX_WINDOWS)


def _move(mean: Array, toward: Array, gain: float) -> None:
    change = toward - mean
    change *= gain
    mean += change
