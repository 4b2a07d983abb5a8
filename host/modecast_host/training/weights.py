"""The free parameters, and the network's arrays that they stand for."""

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.linalg import block_diag

from modecast.covariates import COMMON_COVARIATES, INPUTS, ONLINE, OWN_COVARIATES
from modecast.statespace import STATE_READINGS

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
    seasonal, swinging = 2 * len(structure.seasons), 2 * len(structure.swings)
    noise = [-6, -12] + [-10] * seasonal + [-3] * swinging + [-3]
    state_bias, input_bias = np.zeros((STATE_READINGS, 1)), np.zeros((INPUTS, 1))
    if seasonal:
        state_bias[0], input_bias[ONLINE] = 1, -1
    weights = {
        "own": random.normal(size=(hidden, OWN_COVARIATES)) * 0.1,
        "common": random.normal(size=(hidden, COMMON_COVARIATES)) * 0.1,
        "surprise": random.normal(size=(hidden, 1)) * 0.3,
        "feedback": random.normal(size=(hidden, hidden)) * 0.3 / hidden**0.5,
        "leak": np.linspace(-1.5, 3, hidden)[:, None],
        "noise": np.zeros((structure.states + 1, hidden)),
        "noise_bias": np.array(noise)[:, None] / _BIAS_SCALE,
        "state": np.zeros((STATE_READINGS, hidden)),
        "state_bias": state_bias / _LOADING_SCALE,
        "input": np.zeros((INPUTS, hidden)),
        "input_bias": input_bias / _LOADING_SCALE,
        "swings": np.array(structure.swings),
        "keeps": np.array([1.0] + [9.0] * (seasonal // 2) + [1.5] * (swinging // 2)) / _BIAS_SCALE,
        "prior": np.array([0, -8] + [-3] * seasonal + [-1] * swinging)[:, None] / _BIAS_SCALE,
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
    # The experts mostly agree, so each is learnt as a move away from the online forecast.
    against_online = jnp.eye(INPUTS).at[ONLINE, :ONLINE].set(-1)
    return [
        weights["own"] * _ENTRY_SCALE,
        weights["common"] * _ENTRY_SCALE,
        weights["surprise"],
        weights["feedback"],
        jax.nn.sigmoid(weights["leak"]),
        weights["noise"] * _ENTRY_SCALE,
        weights["noise_bias"] * _BIAS_SCALE,
        *(weights[name] * _LOADING_SCALE for name in ("state", "state_bias")),
        *(against_online @ weights[name] * _LOADING_SCALE for name in ("input", "input_bias")),
        transition,
        observation,
        jnp.concatenate([outlook, jnp.eye(1, structure.states)]),
        jnp.exp(weights["prior"] * _BIAS_SCALE),
    ]
