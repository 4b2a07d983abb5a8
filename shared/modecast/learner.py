"""Learning and deciding, shared out in turns so that no sample bears much of it."""

from .lessons import WRAP
from .parts import Parts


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
        self._phase = -1
        self._chore = self._shared_lesson = self._rest_lesson = 0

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
        if chore:
            chore(self, parts)
        parts.watcher.step(parts)

    def _match(self, parts: Parts) -> None:
        newest_rows = self._ring.rows[-parts.plan.stride :]
        parts.scale.follow_level(newest_rows)
        if parts.analogs:
            parts.analogs.match(newest_rows)
            parts.analogs.choose()
        parts.combiner.fold()

    def _rest(self, parts: Parts) -> None:
        parts.heap.offer_collection()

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
        parts.watcher.keep_operators(parts)


_TURNS = (
    Learner._rest, Learner._teach_rest, Learner._do_chore,
    Learner._rest, Learner._teach_shared, Learner._match,
)  # fmt: skip
# The gaps are for the watcher's heavy steps.
_CHORES = (
    None, Learner._confine, None, None,
    Learner._gauge_channels, Learner._reweigh,
    None, Learner._gauge_noise, None, None,
    Learner._refit_coupled, Learner._refit_shared,
)  # fmt: skip
