"""Learning and deciding, shared out in turns so that no sample bears much of it."""

from .lessons import WRAP
from .parts import Parts


class Learner:
    """Each row takes its turn in a stride. One turn is the next of a round of chores."""

    def __init__(self, parts: Parts) -> None:
        plan = parts.plan
        self._ring = parts.history.ring
        self._newest = parts.embedding.newest_raw
        self._decimation = plan.decimation
        self._stride = plan.stride
        self._turns = _TURNS[plan.stride]
        self._turn = self._part = self._chore = self._lesson = self._shared_lesson = 0
        self._is_idle = True

    def observe(self, parts: Parts) -> None:
        """Learn from the embedding's newest sample."""
        if self._decimation == 1:
            self._ring.push(self._newest)
        else:
            self._part = (self._part + 1) % self._decimation
            parts.history.push_decimated(parts.embedding.newest, not self._part)
            if self._part:
                return
        turn = self._turn
        self._turn = (turn + 1) % self._stride
        self._turns[turn](self, parts)
        if parts.analogs is not None:
            parts.analogs.advance(turn)

    def _rest(self, parts: Parts) -> None:
        parts.heap.offer_collection()

    def _teach(self, parts: Parts) -> None:
        lessons = parts.lessons
        if self._lesson == lessons.count:
            return
        self._lesson = lessons.count
        parts.coupled.learn(lessons, parts.bridge.absent)
        parts.combiner.learn(lessons)
        parts.interval.learn(lessons)
        parts.combiner.refit()
        if (lessons.count - self._shared_lesson) % WRAP >= parts.plan.shared_every:
            self._shared_lesson = lessons.count
            parts.shared.learn(lessons)

    def _do_chore(self, parts: Parts) -> None:
        # Every other stride goes without, unless a slow stream has time to spare.
        self._is_idle = not self._is_idle and self._stride > 4
        if not self._is_idle:
            chore, self._chore = self._chore, (self._chore + 1) % len(_CHORES)
            _CHORES[chore](self, parts)

    def _watch(self, parts: Parts) -> None:
        parts.watcher.step(parts)

    def _match(self, parts: Parts) -> None:
        rows = self._ring.rows
        parts.scale.follow_level(rows[-self._stride :])
        parts.coupled.restrain()
        if parts.analogs:
            parts.analogs.renew(rows)

    def _do_all(self, parts: Parts) -> None:
        self._teach(parts)
        self._do_chore(parts)
        self._watch(parts)
        self._match(parts)

    def _confine(self, parts: Parts) -> None:
        parts.scale.follow_range(self._ring)
        parts.interval.confine(parts.scale.max_rise)
        parts.bridge.follow_scale()
        parts.coupled.rescale()

    def _reweigh(self, parts: Parts) -> None:
        if parts.analogs:
            parts.analogs.reweigh(parts.scale, self._turn or 1)

    def _gauge_noise(self, parts: Parts) -> None:
        parts.coupled.gauge_noise()
        parts.shared.gauge_noise()

    def _refit_coupled(self, parts: Parts) -> None:
        parts.coupled.refit()
        parts.coupled.rescale()

    def _refit_shared(self, parts: Parts) -> None:
        parts.shared.refit()
        parts.combiner.fold()
        parts.watcher.keep_operators(parts)


# By stride. The match comes last, and rests are where garbage is collected.
_TURNS = {
    8: (
        Learner._rest, Learner._teach, Learner._rest, Learner._do_chore,
        Learner._rest, Learner._watch, Learner._rest, Learner._match,
    ),
    6: (
        Learner._rest, Learner._teach, Learner._do_chore,
        Learner._rest, Learner._watch, Learner._match,
    ),
    4: (Learner._teach, Learner._do_chore, Learner._watch, Learner._match),
    1: (Learner._do_all,),
}  # fmt: skip
_CHORES = (
    Learner._confine, Learner._reweigh, Learner._gauge_noise,
    Learner._refit_coupled, Learner._refit_shared,
)  # fmt: skip
