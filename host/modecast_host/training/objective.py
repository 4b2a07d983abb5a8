"""Run the core's equations over a trace under JAX, and score the result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from modecast.statespace import Network

from .structure import Structure
from .traces import MIN_VARIANCE, Trace

_KEPT_STATES = 16


class _JaxNetwork(Network):
    """The same equations. Only two reshufflings differ, whose gradients are far cheaper so."""

    def _spread(self, rows: jax.Array) -> jax.Array:
        return jnp.tile(rows, (1, self.states))

    def _transposed(self, matrices: jax.Array) -> jax.Array:
        return matrices.reshape(self.states, self.states, -1).swapaxes(0, 1).reshape(matrices.shape)


class Run(NamedTuple):
    """Both forecasts are less the online one. The noises and their scale are the next step's."""

    change: jax.Array
    outlook: jax.Array
    log_likelihood: jax.Array
    state_noise: jax.Array
    noise: jax.Array
    scale: jax.Array


def run(arrays: Sequence[ArrayLike], trace: Trace) -> Run:
    network = _JaxNetwork(jnp, arrays)

    def step(state: Any, now: Trace) -> tuple[Any, Run]:
        steps, hidden, mean, covariance, noise, scale = state
        mean, covariance, square, variance = network.correct(
            mean, covariance, noise, now.values, now.seen
        )
        unit = jnp.maximum(scale, MIN_VARIANCE)
        density = -0.5 * (jnp.log(2 * jnp.pi * variance * unit) + square / unit)
        scale = network.rescale(scale, square, now.variance, now.seen, steps)
        senses = network.sense(mean, scale, square, now.variance)
        hidden = network.recur(hidden, now.own, now.common, senses)
        offset, loadings = network.loadings(hidden, mean, now.level)
        state_noise, noise = network.noises(hidden)
        change = offset + (loadings * now.inputs).sum(axis=1)
        outlook = network.readings(mean, now.level)[0] - now.inputs[:, 0] - now.inputs[:, -1]
        said = Run(change, outlook, density * now.seen, state_noise, noise, scale)
        mean, covariance = network.predict(mean, covariance, state_noise)
        return (steps + 1, hidden, mean, covariance, noise, scale), said

    # A large state's steps are worked out again for the gradient, rather than all kept.
    advance = jax.checkpoint(step, prevent_cse=False) if network.states > _KEPT_STATES else step
    return jax.lax.scan(advance, (1.0, *network.start(jnp.asarray(trace.values[0]))), trace)[1]


def loss(arrays: Sequence[jax.Array], trace: Trace, structure: Structure) -> jax.Array:
    """The squared error at the horizon, less the exact log-likelihood, each per value."""
    said = run(arrays, trace)
    squares = structure.horizon_weight * (said.change - trace.target) ** 2
    squares += structure.outlook_weight * (said.outlook - trace.target) ** 2
    error = (trace.weight * squares).sum() / jnp.maximum((trace.weight > 0).sum(), 1)
    likelihood = (said.log_likelihood * trace.counted).sum() / jnp.maximum(trace.counted.sum(), 1)
    return error - structure.likelihood_weight * likelihood
