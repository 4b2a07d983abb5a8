"""The linear experts: DMD operators on the delay embedding, each fitted at the horizon's lag."""

from .arrays import Array, dot, floats, np, peak_of, raw, store, take, zeros
from .lessons import Frame, Lessons
from .plan import TAPS, Plan
from .ridge import Moments, solve, unexplained
from .scale import Scale

_SHARED_SECONDS = 10.0
_SHARED_RIDGE = 4.0
_COUPLED_SECONDS = 30.0
_COUPLED_RIDGE = 0.2
_COUPLED_CALM = 0.5


class SharedOperator:
    """One operator for all channels: each channel is one more example of the same dynamics.

    Its ridge follows the share of the target it cannot explain, so a smooth signal gets a sharp
    fit and a noisy one a cautious fit.
    """

    def __init__(self, plan: Plan, scale: Scale, weights: Array, in_force: Array) -> None:
        keep = 1 - plan.lesson_period * plan.shared_every / (_SHARED_SECONDS * plan.pace)
        self.moments = Moments(TAPS, 2, keep)
        self._scale = scale
        self._in_force = in_force
        self._weights = weights
        self._step_weights = zeros(TAPS)
        self._step_is_current = False
        self._noise = 1.0
        self._penalty = floats([_SHARED_RIDGE * (tap + 1) ** 0.5 for tap in range(TAPS)])
        # The outcome counts too, so that a surprise has a bounded say.
        self._energy_weights = floats([1 / TAPS] * TAPS + [2 / TAPS, 0])

    def learn(self, lessons: Lessons) -> None:
        examples = lessons.lesson.shared
        energy = dot(self._energy_weights, examples * examples)
        energy += self._scale.variance
        self.moments.add(examples, energy, lessons.trust)

    def gauge_noise(self) -> None:
        self._noise = unexplained(self.moments.read(), self._weights.reshape((TAPS, 1)), TAPS)

    def refit(self) -> None:
        gram = self.moments.read()
        store(self._weights, solve(gram, self._penalty * self._noise, gram[:TAPS, TAPS]))
        store(self._in_force, self._weights)
        self._step_is_current = False

    def adopt_weights(self) -> None:
        """Carry on from weights that were put in place from outside."""
        self.moments.agree_with(self._weights.reshape((TAPS, 1)))
        store(self._in_force, self._weights)

    def fit_step(self) -> Array:
        """The operator for one sample ahead, as a correction to holding the last sample."""
        gram = self.moments.gram
        weights = zeros(TAPS)
        weights[0] = 1
        noise = unexplained(gram, weights.reshape((TAPS, 1)), TAPS + 1)
        ridge = self._penalty * (0.3 * noise + 1e-4)
        return weights + solve(gram, ridge, gram[:TAPS, TAPS + 1] - gram[:TAPS, 0])

    def step_weights(self) -> Array:
        """`fit_step`, redone only after a refit: just gaps need it, so it is solved late."""
        if not self._step_is_current:
            store(self._step_weights, self.fit_step())
            self._step_is_current = True
        return self._step_weights


class CoupledOperator:
    """A small operator in which each channel sees the recent taps of every channel.

    It is fitted in standard deviations, and applied in the signal's own units.
    """

    def __init__(self, plan: Plan, live: Frame, scale: Scale, operator: Array) -> None:
        channels, count = plan.channels, plan.coupled_taps
        features = self._features = count * channels
        keep = 1 - plan.lesson_period / (_COUPLED_SECONDS * plan.pace)
        self.moments = Moments(features, channels, keep)
        self._scale = scale
        self._picks = [min(int(tap**1.5 + 0.5), TAPS - count + tap) for tap in range(count)]
        self._taps = live.shared[:TAPS]
        self._inputs = live.coupled[:count]
        self._flat_inputs = self._inputs.reshape((features,))
        self._output = raw(live.inputs[0])
        self._weights = operator.reshape((features, channels))
        self._operator = zeros(features, channels)
        self._noise = 1.0
        self._energy_weights = floats([1 / features] * features + [0.6 / channels] * channels)

    def forecast(self) -> None:
        take(self._taps, self._picks, axis=0, out=self._inputs)
        self._output[:] = raw(dot(self._flat_inputs, self._operator))

    def learn(self, lessons: Lessons, absent: int) -> None:
        """An example needs every channel, bar those `absent` for long, which count as zero."""
        if lessons.doubtful & ~absent:
            return
        example = lessons.lesson.coupled * self._scale.inverse_deviation
        if lessons.trust is not None:
            example *= lessons.trust
        # Across a jump, the scale and the example are of different worlds.
        if peak_of(example) < 1e9:
            example = example.reshape((example.size, 1))
            energy = dot(self._energy_weights, example * example)
            energy += _COUPLED_CALM
            self.moments.add(example, energy)

    def gauge_noise(self) -> None:
        self._noise = unexplained(self.moments.read(), self._weights, self._features)

    def refit(self) -> None:
        features, gram = self._features, self.moments.gram
        store(self._weights, solve(gram, _COUPLED_RIDGE * self._noise, gram[:features, features:]))

    def rescale(self) -> None:
        inverse = np.concatenate((self._scale.inverse_deviation,) * len(self._picks))
        operator = self._weights * np.sqrt(self._scale.variance)
        operator *= inverse.reshape((self._features, 1))
        store(self._operator, operator)

    def adopt_weights(self) -> None:
        """Carry on from weights that were put in place from outside."""
        self.moments.agree_with(self._weights)
        self.rescale()

    def mute(self) -> None:
        """Forecast nothing until the scale has caught up with a jump."""
        self._operator *= 0.0
