"""Learning and deciding, shared out in turns so that no sample bears much of it."""

from .heap import CAN_COLLECT_EARLY
from .lessons import WRAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .parts import Parts


class Learner:
    """Each row takes its turn. One kind of turn is the next of a round of chores."""

    def __init__(self, parts: "Parts") -> None:
        plan = parts.plan
        self._ring = parts.history.ring
        self._newest = parts.embedding.newest_raw
        self._decimation = plan.decimation
        self._stride = plan.stride
        self._turns = _turns(_TURNS[plan.stride])
        self._turn_count = len(self._turns)
        self._turn = self._part = self._chore = 0
        self._is_idle = True
        self._lesson = self._shared_lesson = 0

    def observe(self, parts: "Parts") -> None:
        """Learn from the embedding's newest sample."""
        if self._decimation == 1:
            self._ring.push(self._newest)
        else:
            self._part = (self._part + 1) % self._decimation
            parts.history.push_decimated(parts.embedding, not self._part)
            if self._part:
                return
        turn = self._turn
        self._turn = (turn + 1) % self._turn_count
        work = self._turns[turn]
        if work is not None:
            work(self, parts)
        if parts.analogs is not None:
            parts.analogs.advance(turn % self._stride)

    def _rest(self, parts: "Parts") -> None:
        parts.heap.offer_collection()

    def _teach(self, parts: "Parts") -> None:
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

    def _do_chore(self, parts: "Parts") -> None:
        # Every other stride goes without, unless a slow stream has time to spare.
        self._is_idle = not self._is_idle and self._stride > 4
        if not self._is_idle:
            chore, self._chore = self._chore, (self._chore + 1) % len(_CHORES)
            _CHORES[chore](self, parts)

    def _watch(self, parts: "Parts") -> None:
        parts.watcher.step(parts)

    def _match(self, parts: "Parts") -> None:
        rows = self._ring.rows()
        parts.scale.follow_level(rows[-self._stride :])
        parts.coupled.restrain()
        if parts.analogs is not None:
            parts.analogs.renew(rows)

    def _do_all(self, parts: "Parts") -> None:
        self._teach(parts)
        self._do_chore(parts)
        self._watch(parts)
        self._match(parts)

    def _confine(self, parts: "Parts") -> None:
        parts.scale.follow_range(self._ring)
        parts.interval.confine(parts.scale.max_rise)
        parts.bridge.follow_scale()
        parts.coupled.rescale()

    def _reweigh(self, parts: "Parts") -> None:
        if parts.analogs:
            parts.analogs.reweigh(parts.scale, self._turn % self._stride or 1)

    def _gauge_noise(self, parts: "Parts") -> None:
        parts.coupled.gauge_noise()
        parts.shared.gauge_noise()

    def _refit_coupled(self, parts: "Parts") -> None:
        parts.coupled.refit()
        parts.coupled.rescale()

    def _refit_shared(self, parts: "Parts") -> None:
        parts.shared.refit()
        parts.combiner.fold()
        parts.watcher.keep_operators(parts)


def _turns(letters: str) -> "tuple[Any, ...]":
    works = {
        "t": Learner._teach, "c": Learner._do_chore, "w": Learner._watch, "m": Learner._match,
        "a": Learner._do_all, "r": Learner._rest if CAN_COLLECT_EARLY else None, "-": None,
    }  # fmt: skip
    return tuple([works[letter] for letter in letters])


# By stride, a letter for each row. A match ends every stride, the watcher steps once in
# `plan.watch_rows`, and a rest is where garbage may be collected.
_TURNS = {12: "rwrt--rcrwrmr-rtrwrcr-rm", 8: "rwrtrcrm", 6: "rtcrwm", 4: "tcwm", 1: "a"}
_CHORES = (
    Learner._confine, Learner._reweigh, Learner._gauge_noise,
    Learner._refit_coupled, Learner._refit_shared,
)  # fmt: skip
