"""Gradient descent that stops early, and carries on from a checkpoint."""

import hashlib
import math
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax

from ..output.files import replacing
from .objective import loss
from .structure import Structure
from .traces import Trace
from .weights import Weights, arrays_of, first_weights

_STEPS_PER_ROUND = 25
# Rounds without a better held-out loss.
_PATIENCE = 12
_DECAYED = ("own", "common", "senses", "feedback", "noise", "state", "input")


@dataclass
class Descent:
    arrays: list[np.ndarray]
    steps: int
    best_step: int
    resumed_from: int


def descend(
    training: Trace,
    held_out: Trace,
    structure: Structure,
    steps_ahead: int,
    steps: int,
    seed: int,
    checkpoint: Path | None = None,
    advance: Callable[[float], None] = lambda share: None,
) -> Descent:
    """The arrays that did best on `held_out`. A resumed run ends just as an unbroken one would."""
    schedule = optax.warmup_cosine_decay_schedule(0, structure.learning_rate, steps // 20, steps)
    decayed = {name: name in _DECAYED for name in first_weights(structure, seed)}
    optimiser = optax.chain(
        optax.zero_nans(),
        optax.clip_by_global_norm(1.0),
        optax.adamw(schedule, weight_decay=structure.weight_decay, mask=decayed),
    )

    @jax.jit
    def cost(weights: Weights, trace: Trace) -> jax.Array:
        return loss(arrays_of(weights, structure, steps_ahead), trace, structure)

    @jax.jit
    def improve(learner: Any, batch: Trace) -> Any:
        weights, moments, average = learner
        updates, moments = optimiser.update(jax.grad(cost)(weights, batch), moments, weights)
        weights = optax.apply_updates(weights, updates)
        # The running average is what is judged and kept: it has less of a batch's noise.
        return weights, moments, optax.incremental_update(weights, average, min(1, 25 / steps))

    weights = first_weights(structure, seed)
    job = _fingerprint(training, held_out, (structure, steps_ahead, steps, seed))
    fresh = (weights, optimiser.init(weights), weights), weights, math.inf, 0, 0
    learner, best, lowest, best_step, step = _resume(checkpoint, job, fresh)
    lowest, best_step, step = float(lowest), int(best_step), int(step)
    resumed_from = step
    # With each series in one piece, a batch is gathered several times faster.
    by_series = [np.ascontiguousarray(np.moveaxis(array, -1, 0)) for array in training]
    while step < steps and step - best_step < _PATIENCE * _STEPS_PER_ROUND:
        for _ in range(min(_STEPS_PER_ROUND, steps - step)):
            random = np.random.default_rng([seed, step])
            chosen = random.integers(len(by_series[0]), size=structure.batch)
            batch = Trace(*(np.moveaxis(array[chosen], 0, -1) for array in by_series))
            learner = improve(learner, batch)
            step += 1
        if (latest := float(cost(learner[-1], held_out))) < lowest:
            best, lowest, best_step = learner[-1], latest, step
        if checkpoint:
            leaves = jax.tree.leaves((learner, best, lowest, best_step, step))
            with replacing(checkpoint) as draft, draft.open("wb") as file:
                np.savez(file, *leaves, job=job)
        advance(step / steps)
    arrays = [np.asarray(array) for array in arrays_of(best, structure, steps_ahead)]
    return Descent(arrays, step, best_step, resumed_from)


def _fingerprint(training: Trace, held_out: Trace, settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for array in (*training, *held_out):
        digest.update(array.tobytes())
    return digest.hexdigest()


def _resume(checkpoint: Path | None, job: str, fresh: Any) -> Any:
    """The checkpoint's state, if it is whole and of this very job."""
    leaves, layout = jax.tree.flatten(fresh)
    if checkpoint and checkpoint.exists():
        try:
            with checkpoint.open("rb") as file, np.load(file) as stored:
                if stored["job"] == job:
                    return jax.tree.unflatten(
                        layout, [stored[f"arr_{i}"] for i in range(len(leaves))]
                    )
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile):
            pass
    return fresh
