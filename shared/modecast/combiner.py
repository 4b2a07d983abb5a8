"""Blend the experts by ridge regression on their recent forecasts."""

from .arrays import dot, floats, identity, np, raw, store, zeros
from .lessons import Frame, Lessons
from .plan import LAG_BLOCKS, TAPS, Plan
from .ridge import Moments
from .scale import Scale

_SECONDS = 3.5
_RIDGE = 4.5
_CALM = 2.5
_HEAD_START = 10.0


class Combiner:
    """Every expert is a row of weights over the live frame's inputs, so their blend is one too.

    The rows are the coupled operator, the analogs, the shared operator, and holding the last
    sample. All are measured from the level, so shares that sum to less than 1 shrink toward it.
    """

    def __init__(self, plan: Plan, live: Frame, scale: Scale) -> None:
        count = plan.experts
        self._moments = Moments(count, 1, 1 - plan.lesson_period / (_SECONDS * plan.pace))
        self._scale = scale
        self._inputs = live.inputs
        self._forecasts = raw(live.experts[1 : count - 1])
        experts = self._experts = zeros(count, len(live.inputs))
        experts[0, 0] = experts[-1, -TAPS] = 1
        self._mixtures = experts[1:-1]
        self._copies = (
            raw(live.experts[0]), raw(live.inputs[0]), raw(live.experts[-2]), raw(live.shared[0])
        )  # fmt: skip
        self.shared_row = experts[-2][-TAPS:]
        self.analog_rows = [
            experts[1 + analog][1 + analog * LAG_BLOCKS : 1 + (analog + 1) * LAG_BLOCKS]
            for analog in range(plan.analogs)
        ]
        self._products, self._cross = self._moments.gram[:-1, :-1], self._moments.gram[:-1, -1]
        # The ridge pulls toward the plain mean of all experts but holding.
        prior = floats([1 / (count - 1)] * (count - 1) + [0])
        self._ridge, self._pull = identity(count) * _RIDGE, prior * _RIDGE
        self._hold = floats([0] * (count - 1) + [1])
        self._energy_weights = floats([1 / count] * count + [0.5])
        # With holding's share less 1, so that the blend is a change from the last sample.
        self.shares = prior - self._hold
        self.blend = zeros(len(live.inputs))

    def fold(self) -> None:
        """Put the experts' latest rows and shares into force."""
        store(self.blend, dot(self.shares, self._experts))

    def consult(self) -> None:
        """Write each expert's own forecast into the live frame."""
        self._forecasts[:] = raw(dot(self._mixtures, self._inputs))
        coupled, coupled_input, hold, newest_tap = self._copies
        coupled[:] = coupled_input
        hold[:] = newest_tap

    def learn(self, lessons: Lessons) -> None:
        examples = lessons.lesson.experts
        energy = dot(self._energy_weights, examples * examples)
        energy += self._scale.variance * _CALM
        self._moments.add(examples, energy, lessons.trust)

    def favour_operators(self) -> None:
        """As if the operators alone had been right so far: the analogs have yet to see a motion."""
        gram = self._moments.read()
        for expert in range(len(self.shares)):
            gram[expert, expert] += _HEAD_START
        for operator in (0, -3):
            gram[operator, -1] += _HEAD_START / 2
        self.refit()
        self.fold()

    def refit(self) -> None:
        # The ridge keeps this system near 1, so it needs none of the care that `solve` takes.
        self._moments.read()
        inverse = np.linalg.inv(self._products + self._ridge)
        shares = dot(inverse, self._cross + self._pull)
        shares -= self._hold
        store(self.shares, shares)
