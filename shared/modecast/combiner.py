"""Blend the experts by ridge regression on their recent forecasts."""

from .arrays import Array, const, dot, floats, np, raw, store, zeros
from .lessons import Frame, Lessons
from .plan import Plan
from .ridge import Moments
from .scale import Scale

_SECONDS = const(2.5)
_LEAST_LESSONS = const(16)
_RIDGE = const(11.0)
# Holding is mostly noise, so its share needs more evidence.
_HOLD_RIDGE = const(33.0)
_HEAD_START = const(30.0)
# How much the outcome, and the mean forecast, add to the variance in a lesson's energy.
_OUTCOME_ENERGY = const(0.17)
_FORECAST_ENERGY = const(0.33)
# The shares that the ridge pulls toward, in the frame's order. A slow stream seldom repeats itself
# within the ring, and learns its operators from every sample.
_PRIOR = (0.2, 0.38, 0.25, 0.25, 0.03, 0.0)
_PRIOR_SLOW = (0.45, 0.4, 0.08, 0.08, 0.0, 0.0)
_PRIOR_ALONE = (0.5, 0.5, 0.0, 0.0)


class Combiner:
    """The forecast is `blend` times `inputs`: the live frame's forecasts, and then its taps.

    The taps stand in for the shared operator's forecast, which only a lesson needs by itself. All
    are less the level, so shares that sum to under 1 shrink toward it.
    """

    def __init__(self, plan: Plan, live: Frame, scale: Scale, shared_weights: Array) -> None:
        count = plan.experts
        lessons = max(_LEAST_LESSONS, _SECONDS * plan.pace / plan.lesson_period)
        self._moments = Moments(count + 1, 1 - 1 / lessons)
        self._scale = scale
        self.inputs = live.block[2 : count + plan.taps]
        self._shared_weights = shared_weights
        self._taps, self._shared_forecast = live.shared[:-2], raw(live.experts[1])
        prior = floats(
            (_PRIOR if plan.stride > 1 else _PRIOR_SLOW) if plan.analogs else _PRIOR_ALONE
        )
        self._ridge = floats([_RIDGE] * (count - 1) + [_HOLD_RIDGE])
        self._pull = prior * self._ridge
        self._energy_weights = floats([_OUTCOME_ENERGY] + [_FORECAST_ENERGY / count] * count)
        # With holding's share less 1, so that the blend is a change from the last sample.
        self.shares = prior
        self.shares[-1] -= 1
        blend = self.blend = zeros(len(self.inputs))
        self._blends = raw(blend[: count - 1]), blend[count - 2 :]
        self.fold()

    def fold(self) -> None:
        """Put the latest shares, and the shared operator's weights, into force."""
        (of_experts, of_taps), shares = self._blends, raw(self.shares)
        store(of_taps, self._shared_weights)
        of_taps *= shares[0]
        # The first tap is also the last expert.
        first_tap = of_experts[-1]
        of_experts[:] = shares[1:]
        of_experts[-1] += first_tap

    def consult(self) -> None:
        """Write the shared operator's own forecast into the live frame."""
        self._shared_forecast[:] = raw(dot(self._shared_weights, self._taps))

    def learn(self, lessons: Lessons) -> None:
        examples = lessons.lesson.experts
        energy = dot(self._energy_weights, examples * examples)
        energy += self._scale.variance
        self._moments.add(examples, energy, lessons.trust)

    def favour_operators(self) -> None:
        """As if the operators alone had been right so far: the analogs have yet to see a motion."""
        gram = self._moments.gram
        for expert in range(1, len(gram)):
            gram[expert, expert] += _HEAD_START
        for operator in (1, 2):
            gram[0, operator] += _HEAD_START / 2
        self.refit()

    def refit(self) -> None:
        # The ridge keeps this system near 1, so it needs none of the care that `solve` takes.
        gram, shares = self._moments.gram, raw(self.shares)
        system = np.diag(self._ridge)
        system += gram[1:, 1:]
        shares[:] = raw(dot(np.linalg.inv(system), gram[0, 1:] + self._pull))
        shares[-1] -= 1
        self.fold()
