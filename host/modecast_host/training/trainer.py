"""From recordings to a model file."""

import io
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from modecast import model
from modecast.covariates import step_samples

from ..errors import MissingExtraError, ModecastError
from ..models.files import ModelFile
from .corpus import Series, episodes
from .invented import invented_episodes
from .structure import Structure, structure_for
from .traces import Episode, Trace, record

Progress = Callable[[str], AbstractContextManager[Callable[[float], None]]]
_HELD_OUT_SHARE = 0.15
_INVENTED_SHARE = 0.8
# Episodes overlap, up to this many deep: each is another cold start, at another tempo.
_OVERLAP = 6
_EPISODES = (8, 1000)


@dataclass
class Trained:
    model: ModelFile
    steps: int
    best_step: int
    resumed_from: int


def require_extra() -> None:
    try:
        import jax  # noqa: F401
        import optax  # noqa: F401
    except ImportError as error:
        raise MissingExtraError(error.name or "jax", "train") from error


def train_model(
    training: Sequence[Series],
    held_out: Sequence[Series],
    steps: int | None = None,
    seed: int = 0,
    checkpoint: Path | None = None,
    progress: Progress = lambda label: nullcontext(lambda share: None),
    structure: Structure | None = None,
) -> Trained:
    first = training[0]
    _check_alike([*training, *held_out])
    if not any(np.ma.masked_invalid(series.values).std(axis=0).any() for series in training):
        raise ModecastError(f"{first.name} is constant, so there is nothing to learn from")
    structure = structure or structure_for(first.rate)
    longest = max(len(one.values) // step_samples(one.plan) for one in (*training, *held_out))
    structure = replace(structure, episode_steps=min(structure.episode_steps, longest))
    steps = steps or structure.steps
    available = sum(len(series.values) / step_samples(series.plan) for series in training)
    # There is no use in more episodes than the steps can draw.
    wanted = min(_OVERLAP * available / structure.episode_steps, steps * structure.batch / 24)
    count = max(int(np.clip(wanted, *_EPISODES)), len(training))
    spare = max(round(_HELD_OUT_SHARE * count), len(held_out))
    with progress("replaying") as advance:
        cuts = [*episodes(training, structure, count, seed, varied=True)]
        cuts += invented_episodes(first, structure, round(_INVENTED_SHARE * count), seed)
        seen = _record_all(cuts, structure, seed, advance)
        cuts = [*episodes(held_out, structure, spare, seed, varied=False)]
        unseen = _record_all(cuts, structure, seed, advance)
    for trace, corpus in ((seen, training), (unseen, held_out)):
        if not trace.weight.any():
            raise ModecastError(f"{corpus[0].name} is too short or too constant to train with")
    from .descent import descend

    steps_ahead = math.ceil(first.horizon / step_samples(first.plan))
    with progress("training") as advance:
        descent = descend(seen, unseen, structure, steps_ahead, steps, seed, checkpoint, advance)
    file = model_file(descent.arrays, structure, first.horizon, first.rate or 1.0)
    return Trained(file, descent.steps, descent.best_step, descent.resumed_from)


def model_file(
    arrays: Sequence[np.ndarray], structure: Structure, horizon: int, rate: float
) -> ModelFile:
    timing = {"horizon": horizon, "rate": rate}
    sizes = {"hidden": structure.hidden, "states": structure.states}
    network = timing | sizes | {"seasonal": bool(structure.seasons)}
    file = io.BytesIO()
    model.write(file, {"channels": [], "regimes": [], **timing, "network": network}, arrays)
    return ModelFile.parse("the new model", file.getvalue())


def _record_all(
    cuts: Sequence[Episode], structure: Structure, seed: int, advance: Callable[[float], None]
) -> Trace:
    traces = []
    for index, episode in enumerate(cuts):
        traces.append(record(episode, structure.episode_steps, seed + index)[0])
        advance((index + 1) / len(cuts))
    return Trace.join(traces)


def _check_alike(corpus: Sequence[Series]) -> None:
    """One model must load for all of them."""
    first = corpus[0]
    timing = {"horizon": first.horizon, "rate": first.rate or 1}
    for series in corpus[1:]:
        is_seasonal = structure_for(first.rate).seasons or structure_for(series.rate).seasons
        ratio = (series.rate or 1) / timing["rate"]
        if is_seasonal and abs(ratio - 1) > model.RATE_TOLERANCE:
            raise ModecastError(
                f"{first.name} and {series.name} have different steps, so they share no seasons: "
                "train a model for each"
            )
        if not model.serves_horizon(timing, series.plan):
            raise ModecastError(
                f"the horizon rounds to times over 10% apart in {first.name} and {series.name}: "
                "give a longer one, or give it in samples"
            )
