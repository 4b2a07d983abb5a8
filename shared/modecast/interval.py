"""The 90% interval."""

from .arrays import Array, clip, const, np, store, zeros
from .lessons import Frame, Lessons
from .plan import Plan

_MISS_RATE = const(0.1)
_ERROR_SECONDS = const(1.5)
_FACTOR_STEP = const(0.15)
_MIN_FACTOR = const(0.5)
_MAX_FACTOR = const(6.0)


class Interval:
    """Half the width is the recent mean error, times a factor that is steered by the misses.

    A miss raises the factor nine times as much as a hit lowers it, so it can only rest where one
    forecast in ten misses, whatever the errors' distribution.
    """

    def __init__(self, plan: Plan, live: Frame) -> None:
        self._spread = live.spread
        self._error = zeros(plan.channels)
        self._factor = zeros(plan.channels) + 2.3
        # Where lessons come thick and fast, half of them do.
        self._every = 2 if plan.stride > 1 and plan.lesson_period == plan.cycle else 1
        self._turn = 0
        self._gain = min(0.25, self._every * plan.lesson_period / (_ERROR_SECONDS * plan.pace))
        self._count = 0

    def learn(self, lessons: Lessons) -> None:
        self._turn = (self._turn + 1) % self._every
        if self._turn:
            return
        lesson = lessons.lesson
        error = lesson.forecast - lesson.level
        error -= lesson.experts[0]
        error = abs(error)
        push = (error > lesson.spread) * self._factor
        push -= self._factor * _MISS_RATE
        push *= _FACTOR_STEP
        error -= self._error
        gain = self._gain
        if self._count * gain < 1:
            self._count += 1
            gain = 1 / self._count
        error *= gain
        if lessons.trust is not None:
            push *= lessons.trust
            error *= lessons.trust
        self._error += error
        self._factor += push
        store(self._spread, self._error * self._factor)

    def confine(self, bound: Array) -> None:
        """Forget errors beyond the `bound` on forecasts, and undo any wind-up."""
        store(self._error, np.minimum(self._error, bound))
        store(self._factor, clip(self._factor, _MIN_FACTOR, _MAX_FACTOR))
        if not self._count:
            store(self._spread, bound * 0.3)
