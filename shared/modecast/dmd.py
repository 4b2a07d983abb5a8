"""The linear experts: DMD operators on the delay embedding, each fitted at the horizon's lag."""

from .arrays import FLOAT, Array, const, dot, floats, np, raw, store, zeros
from .lessons import Frame, Lessons
from .plan import Plan
from .ridge import Moments, noise_of, solve, unexplained
from .scale import Scale

_SHARED_SECONDS = const(10.0)
_SHARED_RIDGE = const(4.0)
_COUPLED_SECONDS = const(25.0)
_COUPLED_RIDGE = const(0.2)
_COUPLED_CALM = const(1.0)
# In standard deviations, as a mean over channels.
_COUPLED_REACH = const(4.0)


class SharedOperator:
    """One operator for all channels: each channel is one more example of the same dynamics.

    Its ridge follows the share of the target it cannot explain, so a smooth signal gets a sharp
    fit and a noisy one a cautious fit.
    """

    def __init__(self, plan: Plan, scale: Scale, weights: Array) -> None:
        keep = 1 - plan.lesson_period * plan.shared_every / (_SHARED_SECONDS * plan.pace)
        taps = plan.taps
        self.moments = Moments(taps + 2, keep)
        self._scale = scale
        self._weights = weights
        self._step_weights = zeros(taps)
        self._step_is_current = False
        self._noise = 1.0
        # The outcome counts too, so that a surprise has a bounded say.
        self._energy_weights = floats([1 / taps] * taps + [2 / taps, 0])

    def learn(self, lessons: Lessons) -> None:
        examples = lessons.lesson.shared
        energy = dot(self._energy_weights, examples * examples)
        energy += self._scale.variance
        self.moments.add(examples, energy, lessons.trust)

    def gauge_noise(self) -> None:
        self._noise = noise_of(self.moments.gram, self._weights.reshape((self._weights.size, 1)))

    def refit(self) -> None:
        gram = self.moments.gram
        store(self._weights, solve(gram, self._ridge(self._noise), gram[:-2, -2]))
        self._step_is_current = False

    def adopt_weights(self) -> None:
        """Carry on from weights that were put in place from outside."""
        self.moments.agree_with(self._weights.reshape((len(self._weights), 1)))

    def fit_step(self) -> Array:
        """The operator for one sample ahead, as a correction to holding the last sample."""
        gram, taps = self.moments.gram, len(self._weights)
        weights = zeros(taps)
        weights[0] = 1
        noise = unexplained(gram, weights.reshape((taps, 1)), taps + 1)
        ridge = self._ridge(0.3 * noise + 1e-4)
        return weights + solve(gram, ridge, gram[:taps, -1] - gram[:taps, 0])

    def step_weights(self) -> Array:
        """`fit_step`, redone only after a refit: just gaps need it, so it is solved late."""
        if not self._step_is_current:
            store(self._step_weights, self.fit_step())
            self._step_is_current = True
        return self._step_weights

    def _ridge(self, noise: float) -> Array:
        """Older taps need more evidence."""
        return np.arange(1, len(self._weights) + 1, dtype=FLOAT) ** 0.85 * (_SHARED_RIDGE * noise)


class CoupledOperator:
    """A small operator in which each channel sees the recent taps of every channel.

    It is fitted in standard deviations, and applied in the signal's own units.
    """

    def __init__(self, plan: Plan, live: Frame, scale: Scale, operator: Array) -> None:
        channels, count = plan.channels, plan.coupled_taps
        features = count * channels
        keep = 1 - plan.lesson_period / (_COUPLED_SECONDS * plan.pace)
        self.moments = Moments(features + channels, keep)
        self._scale = scale
        self._count = count
        # Every other pair of taps: a pair gives a value and its slope.
        self._copies = [
            (
                raw(live.coupled[:count][row : row + 2]),
                raw(live.shared[2 * row :][: min(2, count - row)]),
            )
            for row in range(0, count, 2)
        ]
        self._inputs = live.coupled[:count].reshape((features,))
        self._forecast = live.experts[2]
        self._output = raw(self._forecast)
        self._weights = operator.reshape((features, channels))
        self._operator = zeros(features, channels)
        self._noise = 1.0
        self._size_weights = floats([1 / features] * features + [0.6 / channels] * channels)

    def forecast(self) -> None:
        for inputs, taps in self._copies:
            inputs[:] = taps
        self._output[:] = raw(dot(self._inputs, self._operator))

    def learn(self, lessons: Lessons, absent: int) -> None:
        """An example needs every channel, bar those `absent` for long, which count as zero."""
        if lessons.doubtful & ~absent:
            return
        example = lessons.lesson.coupled * self._scale.inverse_deviation
        if lessons.trust is not None:
            example *= lessons.trust
        example = example.reshape((example.size,))
        size = float(dot(abs(example), self._size_weights))
        # Across a jump, the scale and the example are of different worlds.
        if size < 1e9:
            self.moments.add_one(example, size * size + _COUPLED_CALM)

    def gauge_noise(self) -> None:
        self._noise = noise_of(self.moments.gram, self._weights)

    def refit(self) -> None:
        features, gram = len(self._weights), self.moments.gram
        store(self._weights, solve(gram, _COUPLED_RIDGE * self._noise, gram[:features, features:]))

    def rescale(self) -> None:
        inverse = np.concatenate((self._scale.inverse_deviation,) * self._count)
        operator = self._weights * np.sqrt(self._scale.variance)
        operator *= inverse.reshape((len(inverse), 1))
        store(self._operator, operator)

    def adopt_weights(self) -> None:
        """Carry on from weights that were put in place from outside."""
        self.moments.agree_with(self._weights)
        self.rescale()

    def restrain(self) -> None:
        """At an onset one channel can outgrow its scale, and would then drag the rest along."""
        size = float(dot(abs(self._forecast), self._scale.inverse_deviation)) / self._forecast.size
        if size > _COUPLED_REACH:
            self._operator *= _COUPLED_REACH / size

    def mute(self) -> None:
        """Forecast nothing until the scale has caught up with a jump."""
        self._operator *= 0.0
