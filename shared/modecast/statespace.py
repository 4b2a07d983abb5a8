"""The deep state-space model's equations, for whichever array module is given: ulab, numpy or JAX.

Every array has a column per series. ulab has two dimensions only, so the series' covariance
matrices are interleaved: element (i, j) of series c is at row i, column j * series + c.
"""

from .arrays import Array, const
from .covariates import COMMON_COVARIATES, INPUTS, OWN_COVARIATES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# The state's own forecast, and its level.
STATE_READINGS = 2
# Keeps every innovation's variance well above the covariance's rounding error.
_MIN_NOISE = const(1e-4)
# In scales: an outlier has a bounded say in the next one.
_MAX_SQUARE = const(16.0)
_PHASES = const(4)


def shapes(hidden: int, states: int, seasonal: bool) -> "list[tuple[int, int]]":
    """Of a network's arrays, in the order `Network` takes them."""
    senses = 2 + (min(_PHASES, states - 2) if seasonal else 0)
    outputs = (states + 1, STATE_READINGS, INPUTS)
    return (
        [(hidden, width) for width in (OWN_COVARIATES, COMMON_COVARIATES, senses, hidden, 1)]
        + [(count, width) for count in outputs for width in (hidden, 1)]
        + [(states, states), (1, states), (STATE_READINGS, states), (states, 1), (1, 1)]
    )


class Network:
    """A recurrent network, and the linear-Gaussian model whose parameters it emits.

    Means are in the series' own units. Variances are multiples of its `scale`, which the filter
    gauges from its own innovations, so one network serves series of any size and noisiness.
    """

    def __init__(self, xp: "Any", arrays: "Sequence[Array]") -> None:
        self.xp = xp
        self.arrays = arrays
        self.transition, self.observation, self._readout, self._prior = arrays[11:15]
        count = self.states = len(self.transition)
        cells = range(count * count)
        self._mirror = xp.array([i % count * count + i // count for i in cells], dtype=xp.int16)
        self._identity = xp.eye(count, dtype=self.transition.dtype)

    def start(self, first: Array) -> "tuple[Array, Array, Array, Array, Array]":
        """The hidden state, mean, covariance, observation noise and scale before `first`."""
        ones = first * 0.0 + 1.0
        mean, covariance = self._identity[:, :1] * first, self._diagonal(self._prior * ones)
        return self.arrays[4] * 0.0 * ones, mean, covariance, ones, ones * 0.0

    def rescale(
        self, scale: Array, square: Array, running: Array, seen: "Array | float", steps: "Any"
    ) -> Array:
        """Take in an innovation's `square` over its variance. `running` is the series' variance.

        That variance would not do as the scale: it follows the level and the seasons, which say
        nothing of the noise. It only starts the scale off, and keeps it from sticking near zero.
        """
        forgetting = self.arrays[15][0, 0]
        change = self.xp.minimum(square, scale * _MAX_SQUARE + running)
        change -= scale
        change *= seen
        change += running * (0.3 / steps / steps + _MIN_NOISE)
        change *= forgetting + (1 - forgetting) / (steps + 1)
        change += scale
        return change

    def sense(self, mean: Array, scale: Array, square: Array, running: Array) -> Array:
        """What the network is shown of its filter: the surprise, the scale, and the calendar.

        The core has no clock. The hour of day and the day of week are the phases of the first two
        seasons, which each series shows in its own time zone.
        """
        xp, count = self.xp, self.arrays[2].shape[1]
        logarithm = xp.log(scale)
        rows = [xp.log(square + scale) - logarithm, logarithm - xp.log(running)]
        if count > 2:
            rows.append(xp.tanh(mean[2:count] / xp.sqrt(running)).flatten())
        return xp.concatenate(tuple(rows)).reshape((count, len(scale)))

    def recur(self, hidden: Array, own: Array, common: Array, senses: Array) -> Array:
        xp, arrays = self.xp, self.arrays
        change = xp.dot(arrays[0], own)
        change += xp.dot(arrays[1], common)
        change += xp.dot(arrays[2], senses)
        change += xp.dot(arrays[3], hidden)
        change = xp.tanh(change)
        change -= hidden
        change *= arrays[4]
        change += hidden
        return change

    def noises(self, hidden: Array) -> "tuple[Array, Array]":
        """The variances of each state's next step, and of the next observation."""
        variances = self.xp.exp(self._emit(5, hidden))
        return variances[:-1], variances[-1] + _MIN_NOISE

    def readings(self, mean: Array, level: Array) -> Array:
        return self.xp.dot(self._readout, mean) - level

    def loadings(self, hidden: Array, mean: Array, level: Array) -> "tuple[Array, Array]":
        """At the horizon: what the state adds to the forecast, and the weights of the inputs."""
        readings = self.readings(mean, level)
        readings *= self._emit(7, hidden)
        return self.xp.sum(readings, axis=0), self._emit(9, hidden)

    def expect(self, mean: Array, covariance: Array, noise: Array) -> "tuple[Array, Array, Array]":
        """An observation's mean and variance, and its covariance with the state."""
        dot, observation = self.xp.dot, self.observation
        cross = dot(observation, covariance).reshape(mean.shape)
        return dot(observation, mean)[0], dot(observation, cross)[0] + noise, cross

    def correct(
        self, mean: Array, covariance: Array, noise: Array, values: Array, seen: "Array | float"
    ) -> "tuple[Array, Array, Array, Array]":
        """Take in `values`, where `seen` is 1.

        Also returns the innovation's square over its variance, and that variance.
        """
        expected, variance, cross = self.expect(mean, covariance, noise)
        root = seen / self.xp.sqrt(variance)
        innovation = (values - expected) * root
        cross = cross * root
        # As the square of one vector, the change is exactly symmetric.
        change = self._spread(cross)
        change *= cross.reshape((1, cross.size))
        return mean + cross * innovation, covariance - change, innovation * innovation, variance

    def predict(self, mean: Array, covariance: Array, noise: Array) -> "tuple[Array, Array]":
        dot, transition = self.xp.dot, self.transition
        covariance = dot(transition, self._transposed(dot(transition, covariance)))
        covariance += self._diagonal(noise)
        return dot(transition, mean), covariance

    def _emit(self, index: int, hidden: Array) -> Array:
        output = self.xp.dot(self.arrays[index], hidden)
        output += self.arrays[index + 1]
        return output

    def _diagonal(self, rows: Array) -> Array:
        count, series = rows.shape
        cells = self._spread(rows).reshape((count * count, series))
        cells *= self._identity.reshape((count * count, 1))
        return cells.reshape((count, count * series))

    def _spread(self, rows: Array) -> Array:
        """Matrices whose every column is `rows`."""
        return self.xp.concatenate((rows,) * self.states, axis=1)

    def _transposed(self, matrices: Array) -> Array:
        cells = matrices.reshape((self.states**2, matrices.shape[1] // self.states))
        return self.xp.take(cells, self._mirror, axis=0).reshape(matrices.shape)
