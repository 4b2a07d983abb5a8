"""Keep what a forecast was made from until its outcome is known."""

from .arrays import Array, floats, raw, zeros
from .plan import LAG_BLOCKS, TAPS, Plan

# Lessons are unevenly spaced, or a motion in step with them would be learnt at one phase only.
_JITTER = (0, 1, 0, -1, 1, 0, 0)
# Counters wrap here, to stay small integers.
WRAP = 1 << 24


class Frame:
    """One moment's inputs and outputs, a column per channel. All inputs are less the level.

    Each learner's features are followed by its targets, so that its examples are a single view.
    The live frame starts with rows that no lesson needs: the coupled operator's output, then the
    analogs' successors. With the taps they make up `inputs`, which the experts are weights over.
    """

    def __init__(self, plan: Plan, is_live: bool) -> None:
        taps = 1 + plan.analogs * LAG_BLOCKS if is_live else 0
        coupled = taps + TAPS + 2
        experts = coupled + plan.coupled_taps + 1
        rest = experts + plan.experts + 1
        block = self._block = zeros(rest + 3, plan.channels)
        self.kept = raw(block[taps:])
        self.inputs = block[: taps + TAPS]
        self.shared = block[taps:coupled]
        self.coupled = block[coupled:experts]
        self.experts = block[experts:rest]
        self.level = block[rest]
        self.forecast = block[rest + 1]
        self.spread = block[rest + 2]


class Lessons:
    """A queue of frames. `lesson` is the latest whose outcome has arrived; `count` numbers it.

    `doubtful` has a bit for each channel of the lesson that rests on bridged samples, and `trust`
    is 0 for those channels and 1 for the rest, or None when all are sound.
    """

    def __init__(self, plan: Plan, live: Frame) -> None:
        lesson = self.lesson = Frame(plan, False)
        self.count = self.doubtful = 0
        self.trust: Array | None = None
        self._plan = plan
        self._live = live.kept
        self._queue = zeros(plan.pending, len(live.kept))
        self._slots = [raw(self._queue[index]) for index in range(plan.pending)]
        self._doubts = [0] * plan.pending
        self._dues = [-1] * plan.pending
        self.oldest = self.newest = self._jitter = self._clock = self._next_filing = 0
        self._just_filed = False
        self._targets = lesson.shared[TAPS:]
        self._outcomes = (raw(self._targets[0]), raw(lesson.coupled[-1]), raw(lesson.experts[-1]))

    def tick(self, sample: Array, missing: int) -> bool:
        """Take in a sample, as a `raw` handle. True if its frame should be filed."""
        clock = self._clock
        self._clock = (clock + 1) % WRAP
        if self._just_filed:
            self._just_filed = False
            start = (TAPS + 1) * len(sample)
            self._slots[self.newest][start : start + len(sample)][:] = sample
            self._doubts[self.newest] |= missing
        if clock == self._dues[self.oldest]:
            self._complete(sample, missing)
        return clock == self._next_filing

    def file(self, doubtful: int) -> None:
        """Queue the live frame."""
        plan, now = self._plan, self._next_filing
        newest = self.oldest if self._dues[self.oldest] < 0 else (self.newest + 1) % plan.pending
        self.newest = newest
        self._slots[newest][:] = self._live
        self._doubts[newest] = doubtful
        self._dues[newest] = (now + plan.horizon) % WRAP
        self._just_filed = True
        self._jitter = (self._jitter + 1) % len(_JITTER)
        wait = plan.lesson_period + (_JITTER[self._jitter] if plan.lesson_period > 1 else 0)
        self._next_filing = (now + wait) % WRAP

    def spoil(self) -> None:
        """Mark every queued frame as of no use: its outcome will never come."""
        for index in range(len(self._doubts)):
            self._doubts[index] = (1 << self._plan.channels) - 1

    def _complete(self, sample: Array, missing: int) -> None:
        oldest, channels = self.oldest, self._plan.channels
        self.oldest = (oldest + 1) % len(self._slots)
        self._dues[oldest] = -1
        doubtful = self._doubts[oldest] | missing
        if doubtful + 1 == 1 << channels:
            return
        outcome, coupled_outcome, experts_outcome = self._outcomes
        self.lesson.kept[:] = self._slots[oldest]
        outcome[:] = sample
        self._targets -= self.lesson.level
        coupled_outcome[:] = outcome
        experts_outcome[:] = outcome
        self.doubtful = doubtful
        self.trust = trust_of(doubtful, channels)
        self.count = (self.count + 1) % WRAP


def trust_of(doubtful: int, channels: int) -> "Array | None":
    if not doubtful:
        return None
    return floats([1 - (doubtful >> channel & 1) for channel in range(channels)])
