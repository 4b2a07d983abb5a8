"""The deep state-space model's equations, for whichever array module is given: ulab, numpy or JAX.

Every array has a column per series. ulab has two dimensions only, so the series' covariance
matrices are interleaved: element (i, j) of series c is at row i, column j * series + c.
"""

from .arrays import Array
from .covariates import COMMON_COVARIATES, INPUTS, OWN_COVARIATES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# The state's own forecast, and its level.
STATE_READINGS = 2
# Keeps every innovation's variance well above the covariance's rounding error.
_MIN_NOISE = 1e-4


def shapes(hidden: int, states: int) -> "list[tuple[int, int]]":
    """Of a network's arrays, in the order `Network` takes them."""
    outputs = (states + 1, STATE_READINGS, INPUTS)
    return (
        [(hidden, width) for width in (OWN_COVARIATES, COMMON_COVARIATES, 1, hidden, 1)]
        + [(count, width) for count in outputs for width in (hidden, 1)]
        + [(states, states), (1, states), (STATE_READINGS, states), (states, 1)]
    )


class Network:
    """A recurrent network, and the linear-Gaussian model whose parameters it emits.

    Means are in the series' own units. Variances are shares of its running variance, so they keep
    their precision at any scale.
    """

    def __init__(self, xp: "Any", arrays: "Sequence[Array]") -> None:
        self.xp = xp
        self.arrays = arrays
        self.transition, self.observation, self._readout, self._prior = arrays[11:]
        count = self.states = len(self.transition)
        cells = range(count * count)
        self._mirror = xp.array([i % count * count + i // count for i in cells], dtype=xp.int16)
        self._identity = xp.eye(count, dtype=self.transition.dtype)

    def start(self, first: Array) -> "tuple[Array, Array, Array, Array]":
        """The hidden state, mean, covariance and observation noise before the values `first`."""
        ones = first * 0.0 + 1.0
        mean = self._identity[:, :1] * first
        return self.arrays[4] * 0.0 * ones, mean, self._diagonal(self._prior * ones), ones

    def recur(self, hidden: Array, own: Array, common: Array, surprise: Array) -> Array:
        xp = self.xp
        own_entry, common_entry, surprise_entry, feedback, leak = self.arrays[:5]
        change = xp.dot(own_entry, own)
        change += xp.dot(common_entry, common)
        change += surprise_entry * surprise
        change += xp.dot(feedback, hidden)
        change = xp.tanh(change)
        change -= hidden
        change *= leak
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
        """Take in `values`, where `seen` is 1. Also returns the innovation and its variance."""
        expected, variance, cross = self.expect(mean, covariance, noise)
        innovation = (values - expected) * seen
        root = seen / self.xp.sqrt(variance)
        cross = cross * root
        # As the square of one vector, the change is exactly symmetric.
        change = self._spread(cross)
        change *= cross.reshape((1, cross.size))
        return mean + cross * (innovation * root), covariance - change, innovation, variance

    def surprise(self, innovation: Array, variance: Array) -> Array:
        """0 for an innovation of 0. It lets the network discount an odd spell, like a holiday."""
        return self.xp.log(innovation * innovation + variance) - self.xp.log(variance)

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
