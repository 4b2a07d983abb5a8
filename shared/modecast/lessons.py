"""Keep what a forecast was made from until its outcome is known."""

from .arrays import Array, floats, raw, zeros
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .parts import Parts

# Lessons are unevenly spaced, or a motion in step with them would be learnt at one phase only.
_JITTER = (0, 1, 0, -1, 1, 0, 0)
# Counters wrap here, to stay small integers.
WRAP = 1 << 24


class Frame:
    """One moment's inputs and outputs, a column per channel. The inputs are less the level.

    Each learner's examples, features and targets together, are a single view:
    `experts`: the outcome, then the forecasts of the shared operator, the coupled one, the
    analogs, the long mean, and holding, which is the first tap.
    `shared`: the taps, the outcome, and the next sample.
    `coupled`: some of the taps again, and the outcome.
    """

    def __init__(self, plan: Plan) -> None:
        coupled = plan.experts + plan.taps + 2
        rest = coupled + plan.coupled_taps + 1
        block = self.block = zeros(rest + 3, plan.channels)
        self.experts = block[: plan.experts + 1]
        self.shared = block[plan.experts : coupled]
        self.coupled = block[coupled:rest]
        self.level = block[rest]
        self.forecast = block[rest + 1]
        self.spread = block[rest + 2]


class Lessons:
    """A queue of frames. `lesson` is the latest whose outcome has arrived; `count` numbers it.

    `doubtful` has a bit for each channel of the lesson that rests on bridged samples, and `trust`
    is 0 for those channels and 1 for the rest, or None when all are sound.
    """

    def __init__(self, plan: Plan, live: Frame) -> None:
        lesson = self.lesson = Frame(plan)
        self.count = self.doubtful = 0
        self.trust: Array | None = None
        self._plan = plan
        self._live = raw(live.block)
        queue = self._queue = zeros(plan.pending, len(self._live))
        self._slots = [raw(queue[index]) for index in range(plan.pending)]
        self._doubts = [0] * plan.pending
        self._dues = [-1] * plan.pending
        self.oldest = self.newest = self._jitter = self._next_filing = 0
        # The clock at the next sample that needs attention, and the samples until then.
        self._now, self._quiet = 0, 1
        # Where in the newest slot the sample after it belongs, until that has come.
        self._next_place = 0
        self._outcomes = (raw(lesson.shared[-2]), raw(lesson.coupled[-1]), raw(lesson.experts[0]))

    def tick(self, parts: "Parts") -> bool:
        """Call for every sample. True if its frame should be filed."""
        self._quiet -= 1
        if self._quiet > 0:
            return False
        now, sample, missing = self._now, parts.embedding.newest_raw, parts.bridge.missing
        if self._next_place:
            self._note_next(sample, missing)
        if now == self._dues[self.oldest]:
            self._complete(sample, missing)
        self._wait_for_event()
        return now == self._next_filing

    def file(self, doubtful: int) -> None:
        """Queue the live frame."""
        plan, now = self._plan, self._next_filing
        newest = self.oldest if self._dues[self.oldest] < 0 else (self.newest + 1) % plan.pending
        self.newest = newest
        self._slots[newest][:] = self._live
        self._doubts[newest] = doubtful
        self._dues[newest] = (now + plan.horizon) % WRAP
        self._next_place = (plan.experts + plan.taps + 1) * plan.channels
        self._jitter = (self._jitter + 1) % len(_JITTER)
        wait = plan.lesson_period + (_JITTER[self._jitter] if plan.lesson_period > 1 else 0)
        self._next_filing = (now + wait) % WRAP

    def spoil(self) -> None:
        """Mark every queued frame as of no use: its outcome will never come."""
        for index in range(len(self._doubts)):
            self._doubts[index] = (1 << self._plan.channels) - 1

    def _wait_for_event(self) -> None:
        now, due = self._now, self._dues[self.oldest]
        # A filing is followed by the next sample.
        wait = (self._next_filing - now) % WRAP or 1
        if due >= 0:
            wait = min(wait, (due - now) % WRAP)
        self._now, self._quiet = (now + wait) % WRAP, wait

    def _note_next(self, sample: Array, missing: int) -> None:
        start, self._next_place = self._next_place, 0
        self._slots[self.newest][start : start + len(sample)][:] = sample
        self._doubts[self.newest] |= missing

    def _complete(self, sample: Array, missing: int) -> None:
        oldest, channels = self.oldest, self._plan.channels
        self.oldest = (oldest + 1) % len(self._slots)
        self._dues[oldest] = -1
        doubtful = self._doubts[oldest] | missing
        if doubtful + 1 == 1 << channels:
            return
        outcome, coupled_outcome, experts_outcome = self._outcomes
        raw(self.lesson.block)[:] = self._slots[oldest]
        outcome[:] = sample
        targets = self.lesson.shared[-2:]
        targets -= self.lesson.level
        coupled_outcome[:] = outcome
        experts_outcome[:] = outcome
        self.doubtful = doubtful
        self.trust = trust_of(doubtful, channels)
        self.count = (self.count + 1) % WRAP


def trust_of(doubtful: int, channels: int) -> "Array | None":
    if not doubtful:
        return None
    return floats([1 - (doubtful >> channel & 1) for channel in range(channels)])
