"""A bounded bank of regimes: update one, recall it, start one, and merge or evict."""

from .arrays import TINY, Array, clip, const, floats, np, store, zeros
from .lessons import trust_of
from .plan import Plan, feature_counts
from .signature import Signature

# Counts are of windows, about two a second.
WINDOWS_TO_SETTLE = 13
_WINDOWS_REMEMBERED = const(150)
_LONG_ABSENCE = const(40)
# For eviction, an absence of this length halves what a regime is worth.
_HALVING_ABSENCE = const(900)
MAX_WINDOWS = 1_000_000
FITS_REMEMBERED = 8
_RESPONSES_REMEMBERED = const(120)
_RECALL = const(0.6)
_IDS = const(256)
_FULL_CORRELATION = const(127)

# A new regime starts with these variances, and for each level with that of its window.
_FIRST_ENERGY_SCATTER = const(2)
_FIRST_PITCH_SCATTER = const(0.17)
# In windows.
FIRST_SCATTER_WEIGHT = 0.5
# Two regimes whose centres lie fewer deviations apart than this, on average, are one motion.
SAME_MOTION = 1


class Regime:
    """A slot of the bank; `windows` is 0 while it is free. Its arrays are rows of the bank's."""

    def __init__(self) -> None:
        self.id = 0
        self.name = ""
        self.windows = 0
        self.idle = 0
        self.fits = 0
        self.responses = 0
        # How often it was left for a new regime that came to nothing.
        self.false_exits = 0

    def is_settled(self) -> bool:
        return self.windows >= WINDOWS_TO_SETTLE


class Bank:
    """`current` is the slot in force, `stay` how many windows it has been so.

    A regime is a Gaussian over signatures: a row of `centres`, one of `scatters` (the variances),
    and a `covariance`. `energies` are its mean variances within a window.

    Named regimes come from a model. They keep their Gaussians, and are never evicted.
    """

    def __init__(self, plan: Plan, signature: Signature) -> None:
        size, joint = feature_counts(plan.channels)
        self.regimes = [Regime() for _ in range(plan.regimes)]
        self.centres = zeros(plan.regimes, size)
        self.scatters = zeros(plan.regimes, size)
        # Only the current regime's covariance changes, so the rest wait as bytes.
        self._covariance = zeros(joint, joint)
        self._correlations = np.zeros((plan.regimes, joint * joint), dtype=np.int8)
        self.energies = zeros(plan.regimes, plan.channels)
        self.operators = zeros(plan.regimes, plan.operator_size)
        self.responses = zeros(plan.regimes, plan.response_size)
        self.joint = joint
        self.current = 0
        self.stay = 0
        self.plan = plan
        self._signature = signature
        self._last_id = 0
        self.recall_share = 0.0

    def covariance(self, slot: int) -> Array:
        if slot == self.current:
            return self._covariance
        deviations = np.sqrt(self.scatters[slot][: self.joint] * (1 / _FULL_CORRELATION))
        covariance = _outer(deviations)
        covariance *= self._correlations[slot].reshape(covariance.shape)
        return covariance

    def _shelve(self, slot: int, covariance: Array) -> None:
        correlations = _outer(np.sqrt(_FULL_CORRELATION / (np.diag(covariance) + TINY)))
        correlations *= covariance
        store(self._correlations[slot], np.array(np.around(correlations), dtype=np.int8))

    def moments(self, slot: int) -> "tuple[Array, Array, Array]":
        return self.centres[slot], self.scatters[slot], self.energies[slot]

    def ids(self) -> "list[int]":
        current = self.regimes[self.current]
        return [regime.id for regime in self.regimes if regime.windows or regime is current]

    def slot_of(self, regime_id: int) -> int:
        for slot, regime in enumerate(self.regimes):
            if regime.id == regime_id and (regime.windows or slot == self.current):
                return slot
        raise ValueError(f"regime must be one of {self.ids()}, not {regime_id!r}")

    def rows_held(self) -> int:
        """How long the current motion has lasted: it is recognised about two windows in."""
        return self.stay * self.plan.look_rows + 2 * self.plan.window_rows

    def mean(self, slot: int) -> Array:
        return self.centres[slot][1 : 1 + self.plan.channels]

    def variance(self, slot: int) -> Array:
        return self.energies[slot] + self.scatters[slot][1 : 1 + self.plan.channels]

    def nearest_rival(self) -> int:
        """The settled regime, other than the current one, that is nearest the window, or -1."""
        slots = [
            slot
            for slot, regime in enumerate(self.regimes)
            if regime.windows >= WINDOWS_TO_SETTLE and slot != self.current
        ]
        if len(slots) < 2:
            return slots[0] if slots else -1
        signature = self._signature
        distances = signature.distances(signature.latest, self.centres, self.scatters)
        return min(slots, key=lambda slot: distances[slot])

    def distances_from(self, slot: int) -> "list[float]":
        """From one regime's centre to each one's, in the latter's deviations."""
        return self._signature.distances(self.centres[slot], self.centres, self.scatters)

    def response_weights(self, recent_variance: Array, patchy: int) -> Array:
        """Gives each sound channel the same say in the current regime's free response."""
        channels = self.plan.channels
        weights = (1 / channels) / np.maximum(self.variance(self.current), recent_variance * 0.01)
        return weights * trust_of(patchy, channels) if patchy else weights

    def recall(self, operators: Array) -> bool:
        """On coming back to a regime, move `operators` toward what it learnt. True if moved."""
        share, self.recall_share = self.recall_share, 0.0
        if share:
            _move(operators, self.operators[self.current], share)
        return share > 0

    def absorb_operators(self, operators: Array) -> None:
        regime = self.regimes[self.current]
        regime.fits = min(regime.fits + 1, FITS_REMEMBERED)
        _move(self.operators[self.current], operators, 1 / regime.fits)

    def absorb_response(self, response: Array) -> None:
        regime = self.regimes[self.current]
        regime.responses = min(regime.responses + 1, _RESPONSES_REMEMBERED)
        _move(self.responses[self.current], response, 1 / regime.responses)

    def learn(self, gap: Array, weight: float, windows: float) -> None:
        """Let the latest window stand for this many. `gap` is used up, and scaled by `weight`."""
        slot, signature = self.current, self._signature
        seen = self.regimes[slot].windows
        centre, scatter, energy = self.moments(slot)
        gain = windows / min(seen, _WINDOWS_REMEMBERED)
        if signature.voters < signature.size:
            gap *= signature.says
            _move(centre, signature.latest, signature.says * gain)
        else:
            _move(centre, signature.latest, gain)
        _move(energy, signature.variance, gain)
        gain = windows / min(seen + FIRST_SCATTER_WEIGHT, _WINDOWS_REMEMBERED)
        gap *= (gain * weight) ** 0.5
        scatter *= 1 - gain
        scatter += gap * gap
        if self.joint < signature.size:
            gap = gap[: self.joint]
        self._covariance *= 1 - gain
        self._covariance += _outer(gap)

    def enter(self, slot: int, is_first: bool = False) -> None:
        """`is_first`: nothing has been learnt since a model was loaded, so recall all it has."""
        left = self.regimes[self.current]
        if left.is_settled():
            for regime in self.regimes:
                regime.idle = min(regime.idle + self.stay + 1, MAX_WINDOWS)
            left.idle = 0
            self._shelve(self.current, self._covariance)
        if self.regimes[slot].windows:
            store(self._covariance, self.covariance(slot))
        regime = self.regimes[slot]
        self.current, self.stay = slot, 0
        # A regime that was only just left, or never well learnt, has less to add.
        absence = 1 if is_first else min(1, regime.idle / _LONG_ABSENCE)
        worth = regime.fits / FITS_REMEMBERED * absence
        self.recall_share = 0.0 if worth < 1 / 3 else 1.0 if is_first else _RECALL * worth

    def return_to(self, slot: int) -> None:
        """A regime that is left before it has settled is dropped, and its id is used again."""
        regime = self.regimes[self.current]
        if not regime.is_settled():
            # The regime that was left last is the one with no idle time yet.
            if not self.regimes[slot].idle:
                self.regimes[slot].false_exits = min(self.regimes[slot].false_exits + 1, 2)
            regime.windows = 0
            if regime.id == self._last_id:
                self._last_id -= 1
        self.enter(slot)

    def clear(self, slot: int) -> None:
        regime = self.regimes[slot]
        regime.windows = regime.fits = regime.responses = regime.idle = regime.false_exits = 0
        regime.name = ""
        for row in self.rows(slot):
            row *= 0.0

    def adopt(self, slot: int, covariance: Array) -> None:
        """Call when a slot has been filled from a model, whose numbers may be anything."""
        regime = self.regimes[slot]
        regime.windows = max(regime.windows, WINDOWS_TO_SETTLE)
        for variances in (self.scatters[slot], self.energies[slot]):
            store(variances, abs(variances))
        limit = _outer(np.sqrt(self.scatters[slot][: self.joint]))
        covariance = clip(covariance, -limit, limit)
        covariance += np.diag(np.diag(limit - covariance))
        self._shelve(slot, covariance)
        if slot == self.current:
            store(self._covariance, covariance)

    def start(self) -> bool:
        """Begin a new regime, or an unsettled one anew, at the latest window. False if no room."""
        slot, signature = self.current, self._signature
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
        self.regimes[slot].windows = 1
        scatter = first_scatter(signature.variance)
        scatter *= signature.says
        for row, first in zip(self.moments(slot), (signature.latest, scatter, signature.variance)):
            store(row, first)
        store(self._covariance, np.diag(scatter[: self.joint]))
        return True

    def rows(self, slot: int) -> "tuple[Array, ...]":
        """All that is kept of a regime, but for its covariance."""
        rows = self.moments(slot) + (self.operators[slot],)
        return rows + (self.responses[slot],) if self.plan.response_size else rows

    def _free_slot(self) -> int:
        """An unused slot, or else that of the unnamed regime seen least for its age."""
        regimes = self.regimes
        others = [slot for slot, regime in enumerate(regimes) if not regime.name]
        if others in ([], [self.current]):
            return self.current
        others = [slot for slot in others if slot != self.current]
        age = self.stay + _HALVING_ABSENCE
        slot = min(others, key=lambda slot: regimes[slot].windows / (regimes[slot].idle + age))
        return slot

    def make_room(self) -> None:
        """If `start` would evict a regime that has a twin, fold it into that one."""
        regimes, slot = self.regimes, self._free_slot()
        if slot == self.current or not (
            regimes[slot].windows and regimes[self.current].is_settled()
        ):
            return
        distances = self.distances_from(slot)
        others = [
            other for other in range(len(regimes)) if other != slot and regimes[other].windows
        ]
        nearest = min(others, key=lambda other: distances[other])
        if distances[nearest] < SAME_MOTION and not regimes[nearest].name:
            windows = regimes[slot].windows + regimes[nearest].windows
            for kept, lost in zip(self.rows(nearest), self.rows(slot)):
                _move(kept, lost, regimes[slot].windows / windows)
            regimes[nearest].windows, regimes[slot].windows = min(windows, MAX_WINDOWS), 0


def first_scatter(variance: Array) -> Array:
    """What is expected of a regime of which one window, with this variance, is known."""
    levels = variance.tolist()
    return floats([_FIRST_PITCH_SCATTER] + levels + [_FIRST_ENERGY_SCATTER] * len(levels))


def _outer(values: Array) -> Array:
    return values.reshape((values.size, 1)) * values


def _move(mean: Array, toward: Array, gain: "float | Array") -> None:
    change = toward - mean
    change *= gain
    mean += change
