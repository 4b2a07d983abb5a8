"""Learning and deciding, shared out in turns so that no sample bears much of it."""

from .arrays import store
from .lessons import trust_of
from .parts import Parts
from .plan import SPARE_ROWS


class Learner:
    """Takes four turns in each stride of rows. One of them is the next of a round of chores."""

    def __init__(self, parts: Parts) -> None:
        plan = parts.plan
        self._ring = parts.history.ring
        self._newest = parts.embedding.newest_raw
        self._decimation = plan.decimation
        self._cycle = plan.cycle
        each = len(_TURNS) // plan.stride
        self._turns = [_TURNS[start : start + each] for start in range(0, len(_TURNS), each)]
        self._phase = self._round = -1
        self._chore = self._shared_lesson = self._rest_lesson = 0
        self._deciding = self._shared_is_next = False

    def observe(self, parts: Parts) -> None:
        """Learn from the embedding's newest sample."""
        phase = self._phase = (self._phase + 1) % self._cycle
        decimation = self._decimation
        if decimation == 1:
            self._ring.push(self._newest)
        else:
            ends_row = phase % decimation == decimation - 1
            parts.history.push_decimated(parts.embedding.newest, ends_row)
            if not ends_row:
                return
        for turn in self._turns[phase // decimation]:
            turn(self, parts)

    def _teach(self, parts: Parts) -> None:
        """Teach half of a lesson, or all of it if lessons come as often as turns."""
        lessons = parts.lessons
        at_once = parts.plan.stride == 1
        shared_is_due = self._shared_is_next = not self._shared_is_next
        if (shared_is_due or at_once) and self._shared_lesson != lessons.count:
            self._shared_lesson = lessons.count
            parts.shared.learn(lessons)
        if (not shared_is_due or at_once) and self._rest_lesson != lessons.count:
            self._rest_lesson = lessons.count
            parts.coupled.learn(lessons, parts.bridge.absent)
            parts.combiner.learn(lessons)
            parts.interval.learn(lessons)

    def _do_chore(self, parts: Parts) -> None:
        chore = _CHORES[self._chore]
        self._chore = (self._chore + 1) % len(_CHORES)
        chore(self, parts)

    def _match(self, parts: Parts) -> None:
        if parts.analogs:
            parts.analogs.match(self._ring.rows[-parts.plan.stride :])

    def _choose(self, parts: Parts) -> None:
        parts.scale.follow_level(self._ring.rows[-parts.plan.stride :])
        if parts.analogs:
            parts.analogs.choose()
        parts.combiner.fold()
        parts.heap.offer_collection()

    def _measure(self, parts: Parts) -> None:
        signature, bridge = parts.signature, parts.bridge
        self._round = (self._round + 1) % parts.plan.rounds_per_decision
        self._deciding = self._round == 0 and bridge.patchy != bridge.everything
        if self._deciding:
            signature.measure(self._ring)
            trust = trust_of(bridge.patchy, parts.plan.channels)
            parts.scale.follow_variance(signature.mean, signature.variance, trust)
            self._deciding = signature.is_whole

    def _compare(self, parts: Parts) -> None:
        if self._deciding:
            trust = trust_of(parts.bridge.patchy, parts.plan.channels)
            parts.signature.follow_overall(trust)
            parts.bank.compare(trust)

    def _decide(self, parts: Parts) -> None:
        bank, bridge, history = parts.bank, parts.bridge, parts.history
        if self._deciding and bank.decide():
            recalled = bank.regimes[bank.current].fits > 0
            if recalled:
                store(parts.operators, bank.operators[bank.current])
            parts.shared.change_regime(recalled)
            parts.coupled.change_regime(recalled)
            return
        parts.combiner.refit()
        is_sound = not (bridge.patchy | bridge.missing) & ~bridge.absent
        if bank.is_steady and is_sound and history.spare_rows(bank.rows_held()) >= SPARE_ROWS:
            weights = bank.response_weights(parts.scale.variance, bridge.patchy)
            bank.absorb_response(history.next_response(parts.live.level, weights))

    def _confine(self, parts: Parts) -> None:
        low, high = parts.scale.follow_range(self._ring)
        parts.embedding.confine(low, high)
        parts.interval.confine(high - low)
        parts.bridge.follow_scale()

    def _gauge_channels(self, parts: Parts) -> None:
        if parts.analogs:
            parts.analogs.gauge_channels()
            parts.analogs.settle()

    def _reweigh(self, parts: Parts) -> None:
        if parts.analogs:
            # Rows pushed since the last match, which is the turn after this one.
            parts.analogs.reweigh(max(1, parts.plan.stride - 1))

    def _gauge_noise(self, parts: Parts) -> None:
        parts.coupled.gauge_noise()
        parts.shared.gauge_noise()

    def _refit_coupled(self, parts: Parts) -> None:
        parts.coupled.refit()

    def _refit_shared(self, parts: Parts) -> None:
        parts.shared.refit()
        parts.coupled.rescale()
        if parts.bank.is_steady and parts.bank.stay > 4:
            parts.bank.absorb_operators(parts.operators)


_TURNS = (Learner._teach, Learner._do_chore, Learner._match, Learner._choose)
_DECISION = (Learner._measure, Learner._compare, Learner._decide)
_CHORES = (
    _DECISION + (Learner._confine, Learner._gauge_channels, Learner._reweigh)
    + _DECISION + (Learner._gauge_noise, Learner._refit_coupled, Learner._refit_shared)
)  # fmt: skip
