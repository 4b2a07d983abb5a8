"""The free parameters, and the network's arrays that they stand for."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.linalg import block_diag

from modecast.covariates import COMMON_COVARIATES, INPUTS, OWN_COVARIATES
from modecast.statespace import STATE_READINGS, shapes

from .structure import Structure

Weights = dict[str, jax.Array]
# Covariates are logarithms that lie some way from zero, and loadings must stay modest.
_ENTRY_SCALE = 0.5
_LOADING_SCALE = 0.15
# Biases of logarithms have further to go than weights.
_BIAS_SCALE = 3.0
_MAX_KEEP = 0.99999


def first_weights(structure: Structure, seed: int) -> Weights:
    """For motion the forecast starts as the online one; with seasons, as the filter's."""
    random, hidden = np.random.default_rng(seed), structure.hidden
    seasons, swings = structure.seasons, len(structure.swings)
    senses = shapes(hidden, structure.states, bool(seasons))[2][1]
    # Logarithms of variances: of the level, the trend, each oscillator, and an observation.
    is_main = [index < structure.main_seasons for index in range(len(seasons))]
    noise = [-5, -12] + [-9 if main else -11 for main in is_main] + [-2] * swings + [-1]
    prior = [2, -8] + [1 if main else -2 for main in is_main] + [0] * swings
    state_bias, input_bias = np.zeros((STATE_READINGS, 1)), np.zeros((INPUTS, 1))
    if seasons:
        state_bias[0], input_bias[0] = 1, -1
    weights = {
        "own": random.normal(size=(hidden, OWN_COVARIATES)) * 0.1,
        "common": random.normal(size=(hidden, COMMON_COVARIATES)) * 0.1,
        "senses": random.normal(size=(hidden, senses)) * 0.2,
        "feedback": random.normal(size=(hidden, hidden)) * 0.3 / hidden**0.5,
        "leak": np.linspace(-3 if seasons else -1.5, 3, hidden)[:, None],
        "noise": np.zeros((len(noise), hidden)),
        "noise_bias": np.array(noise)[:, None] / _BIAS_SCALE,
        "state": np.zeros((STATE_READINGS, hidden)),
        "state_bias": state_bias / _LOADING_SCALE,
        "input": np.zeros((INPUTS, hidden)),
        "input_bias": input_bias / _LOADING_SCALE,
        "swings": np.array(structure.swings),
        "keeps": np.array([1.0] + [9.0] * len(seasons) + [1.5] * swings) / _BIAS_SCALE,
        "prior": np.array(prior)[:, None] / _BIAS_SCALE,
        "forgetting": np.array([[-5.0 if seasons else -2.0]]) / _BIAS_SCALE,
    }
    return {name: jnp.asarray(array, jnp.float32) for name, array in weights.items()}


def arrays_of(weights: Weights, structure: Structure, steps_ahead: int) -> list[jax.Array]:
    """In the order of `statespace.shapes`."""
    keeps = _MAX_KEEP * jax.nn.sigmoid(weights["keeps"] * _BIAS_SCALE)
    angles = jnp.concatenate([jnp.array(structure.seasons), weights["swings"]])
    cos, sin = keeps[1:] * jnp.cos(angles), keeps[1:] * jnp.sin(angles)
    rotations = jnp.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2)
    transition = block_diag(jnp.array([[1.0, 1.0], [0.0, keeps[0]]]), *rotations)
    observation = jnp.tile(jnp.array([[1.0, 0.0]]), structure.states // 2)
    outlook = observation @ jnp.linalg.matrix_power(transition, steps_ahead)
    # The experts mostly agree, so what is learnt is the weight of the online forecast (the first
    # input plus the last), and of each expert's distance from it.
    basis = np.eye(INPUTS)
    basis[[0, -1]] += np.array([[0, *[-1] * (INPUTS - 1)], [1, *[-1] * (INPUTS - 1)]])
    # An oscillator's two states share their variances, so that no phase is favoured.
    tied = np.array([0, 1, *np.arange(2, structure.states + 1) // 2 + 1])
    return [
        weights["own"] * _ENTRY_SCALE,
        weights["common"] * _ENTRY_SCALE,
        weights["senses"] * _ENTRY_SCALE,
        weights["feedback"],
        jax.nn.sigmoid(weights["leak"]),
        weights["noise"][tied] * _ENTRY_SCALE,
        weights["noise_bias"][tied] * _BIAS_SCALE,
        *(weights[name] * _LOADING_SCALE for name in ("state", "state_bias")),
        *(jnp.dot(basis, weights[name]) * _LOADING_SCALE for name in ("input", "input_bias")),
        transition,
        observation,
        jnp.concatenate([outlook, jnp.eye(1, structure.states)]),
        jnp.exp(weights["prior"][tied[:-1]] * _BIAS_SCALE),
        jax.nn.sigmoid(weights["forgetting"] * _BIAS_SCALE),
    ]
