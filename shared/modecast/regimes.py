"""A bounded bank of regimes: recognise one, update it, start one, and merge or evict."""

from .arrays import Array, np, store, zeros
from .lessons import trust_of
from .plan import Plan
from .signature import Signature

# Counts are of decisions, about two a second.
_WINDOWS_TO_RETURN = 3
_WINDOWS_TO_LEAVE = 2
_WINDOWS_TO_SETTLE = 9
_WINDOWS_REMEMBERED = 90
_MAX_WINDOWS = 100_000
_FITS_REMEMBERED = 8

# A regime reaches this far, plus a multiple of how far its own windows scatter.
_BASE_REACH = 1.0
_SCATTER_REACH = 2.25
_FIRST_SCATTER = 0.6
# A stored regime takes over when it is this much nearer, and the current one is no close fit.
_RETURN_RATIO = 0.34
_CLOSE = 0.19
_IDS = 256


class Regime:
    """A slot of the bank; `windows` is 0 while it is free. Its arrays are rows of the bank's."""

    def __init__(self) -> None:
        self.id = 0
        self.windows = 0
        self.idle = 0
        self.fits = 0
        self.responses = 0
        self.scatter = _FIRST_SCATTER

    def reach(self) -> float:
        return _BASE_REACH + _SCATTER_REACH * self.scatter


class Bank:
    """`current` is the slot in force, `stay` how many decisions it has been so."""

    def __init__(self, plan: Plan, signature: Signature) -> None:
        self.regimes = [Regime() for _ in range(plan.regimes)]
        self.signatures = zeros(plan.regimes, 3 * plan.channels)
        self.operators = zeros(plan.regimes, plan.operator_size)
        self.responses = zeros(plan.regimes, plan.response_size)
        self.current = 0
        self.stay = 0
        self.novelty = 0.0
        self.is_steady = True
        self._plan = plan
        self._signature = signature
        self._distances = zeros(plan.regimes)
        self._misfits = self._rival_wins = 0
        self._last_id = 0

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

    def absorb_operators(self, operators: Array) -> None:
        regime = self.regimes[self.current]
        regime.fits = min(regime.fits + 1, _FITS_REMEMBERED)
        _move(self.operators[self.current], operators, 1 / regime.fits)

    def absorb_response(self, response: Array) -> None:
        regime = self.regimes[self.current]
        regime.responses = min(regime.responses + 1, 2 * _WINDOWS_REMEMBERED)
        _move(self.responses[self.current], response, 1 / regime.responses)

    def compare(self, trust: "Array | None") -> None:
        latest = self._signature.latest
        if trust is not None:
            # A bridged channel says nothing, so it repeats what the regime already holds.
            _move(latest, self.signatures[self.current].reshape(latest.shape), 1.0 - trust)
        store(self._distances, self._signature.distances(latest, self.signatures))

    def decide(self) -> bool:
        """Act on the last comparison. True if another regime is now in force."""
        regimes, distances = self.regimes, self._distances.tolist()
        before = self.current
        if not regimes[before].windows:
            self._learn(0.0)
            return False

        rival, strangeness = before, None
        for slot, regime in enumerate(regimes):
            regime.idle = min(regime.idle + 1, _MAX_WINDOWS)
            if regime.windows and distances[slot] < distances[rival]:
                rival = slot
            if regime.windows >= _WINDOWS_TO_SETTLE:
                ratio = distances[slot] / regime.reach()
                strangeness = ratio if strangeness is None else min(strangeness, ratio)
        self.novelty = 0.0 if strangeness is None else 1 - 1 / (1 + strangeness * strangeness)

        regime, distance = regimes[before], distances[before]
        self._misfits = self._misfits + 1 if distance > regime.reach() else 0
        rival_is_better = distance > _CLOSE and distances[rival] < min(
            regimes[rival].reach(), distance * _RETURN_RATIO
        )
        self._rival_wins = self._rival_wins + 1 if rival_is_better else 0
        # A regime that has not settled may be the passage between two motions: it is not kept.
        young = regime.windows < _WINDOWS_TO_SETTLE
        if self._rival_wins >= _WINDOWS_TO_RETURN:
            if young:
                regime.windows = 0
            self._enter(rival)
            distance = distances[rival]
        elif self._misfits >= _WINDOWS_TO_LEAVE:
            self._start(before if young else self._free_slot(), not young)
            distance = 0.0
        self.is_steady = not (self._misfits or self._rival_wins)
        if young or not self._misfits:
            self._learn(distance)
        self.stay = min(self.stay + 1, _MAX_WINDOWS)
        return self.current != before

    def _learn(self, distance: float) -> None:
        regime = self.regimes[self.current]
        regime.windows = min(regime.windows + 1, _MAX_WINDOWS)
        regime.idle = 0
        latest = self._signature.latest
        gain = 1 / min(regime.windows, _WINDOWS_REMEMBERED)
        _move(self.signatures[self.current], latest.reshape((latest.size,)), gain)
        change = min(distance, regime.reach()) - regime.scatter
        regime.scatter += change / min(regime.windows + 4, _WINDOWS_REMEMBERED)

    def _enter(self, slot: int) -> None:
        self.current = slot
        self.stay = self._misfits = self._rival_wins = 0

    def _start(self, slot: int, needs_id: bool) -> None:
        regime = self.regimes[slot]
        regime.windows = regime.fits = regime.responses = 0
        regime.scatter = _FIRST_SCATTER
        for table in (self.signatures, self.operators, self.responses):
            row = table[slot]
            row *= 0.0
        if needs_id:
            taken = self.ids()
            self._last_id = (self._last_id + 1) % _IDS
            while self._last_id in taken:
                self._last_id = (self._last_id + 1) % _IDS
            regime.id = self._last_id
        self._enter(slot)

    def _free_slot(self) -> int:
        """An unused slot, or else that of the regime seen least for its age."""
        regimes = self.regimes
        others = [slot for slot in range(len(regimes)) if slot != self.current]
        slot = min(others, key=lambda slot: regimes[slot].windows / (regimes[slot].idle + 600))
        if regimes[slot].windows:
            self._merge_away(slot)
        return slot

    def _merge_away(self, slot: int) -> None:
        """Fold a regime into its nearest neighbour, if it lies within that one's reach."""
        regimes, signature = self.regimes, self._signature
        own = self.signatures[slot].reshape(signature.latest.shape)
        distances = signature.distances(own, self.signatures).tolist()
        others = [other for other in range(len(regimes)) if other != slot]
        nearest = min(others, key=lambda other: distances[other])
        if distances[nearest] < regimes[nearest].reach():
            windows = regimes[slot].windows + regimes[nearest].windows
            for table in (self.signatures, self.operators, self.responses):
                _move(table[nearest], table[slot], regimes[slot].windows / windows)
            regimes[nearest].windows = min(windows, _MAX_WINDOWS)


def _move(mean: Array, toward: Array, gain: "Array | float") -> None:
    change = toward - mean
    change *= gain
    mean += change
