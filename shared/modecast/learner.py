"""Learning and deciding, shared out in turns so that no sample bears much of it."""

from .lessons import WRAP, trust_of
from .parts import Parts
from .plan import SPARE_ROWS


class Learner:
    """Takes six turns in each stride of rows. One of them is the next of a round of chores."""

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
        self._deciding = False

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

    def _teach_shared(self, parts: Parts) -> None:
        lessons = parts.lessons
        if (lessons.count - self._shared_lesson) % WRAP >= parts.plan.shared_every:
            self._shared_lesson = lessons.count
            parts.shared.learn(lessons)

    def _teach_rest(self, parts: Parts) -> None:
        lessons = parts.lessons
        if self._rest_lesson != lessons.count:
            self._rest_lesson = lessons.count
            parts.coupled.learn(lessons, parts.bridge.absent)
            parts.combiner.learn(lessons)
            parts.interval.learn(lessons)
            parts.combiner.refit()

    def _do_chore(self, parts: Parts) -> None:
        chore = _CHORES[self._chore]
        self._chore = (self._chore + 1) % len(_CHORES)
        chore(self, parts)

    def _match(self, parts: Parts) -> None:
        newest_rows = self._ring.rows[-parts.plan.stride :]
        parts.scale.follow_level(newest_rows)
        if parts.analogs:
            parts.analogs.match(newest_rows)
            parts.analogs.choose()
        parts.combiner.fold()

    def _rest(self, parts: Parts) -> None:
        parts.heap.offer_collection()

    def _measure(self, parts: Parts) -> None:
        signature, bridge = parts.signature, parts.bridge
        self._round = (self._round + 1) % parts.plan.rounds_per_decision
        self._deciding = self._round == 0 and bridge.patchy != bridge.everything
        if self._deciding:
            trust = trust_of(bridge.patchy, parts.plan.channels)
            signature.measure(self._ring, trust)
            parts.scale.follow_variance(signature.mean, signature.variance, trust)
            self._deciding = parts.tracker.wants_window()

    def _compare(self, parts: Parts) -> None:
        if self._deciding:
            parts.tracker.compare(trust_of(parts.bridge.patchy, parts.plan.channels))

    def _decide(self, parts: Parts) -> None:
        bank, bridge, history = parts.bank, parts.bridge, parts.history
        if self._deciding and parts.tracker.decide():
            parts.recall()
            return
        is_sound = not (bridge.patchy | bridge.missing) & ~bridge.absent
        if (
            parts.tracker.is_steady
            and is_sound
            and history.spare_rows(bank.rows_held()) >= SPARE_ROWS
        ):
            weights = bank.response_weights(parts.scale.variance, bridge.patchy)
            bank.absorb_response(history.next_response(bank.mean(bank.current), weights))

    def _confine(self, parts: Parts) -> None:
        low, high = parts.scale.follow_range(self._ring)
        parts.embedding.confine(low, high)
        parts.interval.confine(high - low)
        parts.bridge.follow_scale()

    def _gauge_channels(self, parts: Parts) -> None:
        if parts.analogs:
            parts.analogs.gauge_channels()

    def _reweigh(self, parts: Parts) -> None:
        if parts.analogs:
            # The match ends a stride.
            parts.analogs.reweigh(self._phase // self._decimation + 1)

    def _gauge_noise(self, parts: Parts) -> None:
        parts.coupled.gauge_noise()
        parts.shared.gauge_noise()

    def _refit_coupled(self, parts: Parts) -> None:
        parts.coupled.refit()

    def _refit_shared(self, parts: Parts) -> None:
        parts.shared.refit()
        parts.coupled.rescale()
        if parts.tracker.is_steady and parts.bank.stay > 4:
            parts.bank.absorb_operators(parts.operators)


_TURNS = (
    Learner._rest, Learner._teach_rest, Learner._do_chore,
    Learner._rest, Learner._teach_shared, Learner._match,
)  # fmt: skip
# Those that make most garbage are kept apart, so that collections can be evenly spaced.
_CHORES = (
    Learner._measure, Learner._confine, Learner._compare, Learner._decide,
    Learner._gauge_channels, Learner._reweigh,
    Learner._measure, Learner._gauge_noise, Learner._compare, Learner._decide,
    Learner._refit_coupled, Learner._refit_shared,
)  # fmt: skip
