"""The recordings to train on: read them, hold some out, and cut the rest into episodes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from modecast.covariates import step_samples
from modecast.plan import Plan

from ..errors import ModecastError
from ..horizon import Horizon
from ..numerics.resampling import resample
from ..recording import Limit, Recording
from ..scoring import real_values
from ..settings import checked_plan
from .structure import Structure
from .traces import Episode

MAX_VALUES = 50_000_000
MAX_FILES = 1000
_HELD_OUT_SHARE = 0.2
_MIN_STEPS = 40
# Motion is replayed up to this much faster or slower, so that no one tempo is learnt by heart.
_TEMPO = 1.4
# From here up, the core's time constants are in seconds.
_FULL_RATE = 50.0


@dataclass
class Series:
    """One recording. Its rows before `first_scored` were trained on, and are context only."""

    name: str
    values: np.ndarray
    rate: float | None
    horizon: int
    first_scored: int = 0

    @property
    def plan(self) -> Plan:
        shape = {"channels": self.values.shape[1], "horizon": self.horizon}
        return checked_plan(shape | {"rate": self.rate or 1})


def read_series(files: Sequence[Path], horizon: Horizon, reading: dict[str, Any]) -> list[Series]:
    if len(files) > MAX_FILES:
        raise ModecastError(f"training takes at most {MAX_FILES:,} files, not {len(files):,}")
    corpus, limit = [], Limit(MAX_VALUES)
    for file in files:
        recording = Recording(file, **reading)
        values = real_values(recording.read(limit=limit).values)
        try:
            samples = horizon.samples(recording.rate)
            series = Series(str(file), values, recording.rate, samples)
            needed = _shortest(series)
        except ModecastError as error:
            raise ModecastError(f"{file}: {error}") from error
        if len(series.values) < needed:
            raise ModecastError(
                f"{file} has {len(series.values):,} rows; training at this horizon needs {needed:,}"
            )
        corpus.append(series)
    return corpus


def hold_out(corpus: Sequence[Series], seed: int) -> tuple[list[Series], list[Series]]:
    """Those to train on, and a fifth to judge by: whole recordings, or a lone one's end."""
    if len(corpus) > 1:
        count = max(1, round(_HELD_OUT_SHARE * len(corpus)))
        held = np.random.default_rng(seed).permutation(len(corpus))[:count]
        kept = [series for index, series in enumerate(corpus) if index not in held]
        return kept, [corpus[index] for index in sorted(held)]
    (series,) = corpus
    cut = round((1 - _HELD_OUT_SHARE) * len(series.values))
    end = replace(series, name=f"{series.name}, last fifth", first_scored=cut)
    if step_samples(series.plan) > 1:
        end = replace(end, values=series.values[cut:], first_scored=0)
    return [replace(series, values=series.values[:cut])], [end]


def episodes(
    corpus: Sequence[Series], structure: Structure, count: int, seed: int, varied: bool
) -> Iterator[Episode]:
    """Cold starts at random rows. A recording's share grows with the root of its length."""
    random = np.random.default_rng(seed)
    shares = np.cumsum([math.sqrt(len(series.values) / series.plan.pace) for series in corpus])
    for index in range(count):
        series = corpus[np.searchsorted(shares, shares[-1] * (index + 0.5) / count)]
        rate, rows = series.rate or 1, len(series.values)
        tempo = _TEMPO ** random.uniform(-1, 1) if varied and rate >= _FULL_RATE else 1
        span = round((structure.episode_steps * step_samples(series.plan) + series.horizon) * tempo)
        # Every episode holds rows that are scored.
        first = max(0, min(series.first_scored - span // 2, rows - span))
        start = random.integers(first, max(rows - span, rows // 3 if varied else 0) + 1)
        values = series.values[start : start + span]
        if tempo == 1:
            yield Episode(values, rate, series.horizon, max(0, series.first_scored - start))
        else:
            yield _retimed(_remounted(values, random), rate * tempo, series.horizon / rate)


def _remounted(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Half the time, as a three-axis sensor that was mounted at another angle would have it."""
    if values.shape[1] % 3 or random.random() < 0.5:
        return values
    rotation = np.linalg.qr(random.normal(size=(3, 3))).Q
    return (values.reshape(-1, 3) @ rotation).reshape(values.shape)


def _retimed(values: np.ndarray, rate: float, seconds_ahead: float) -> Episode:
    if rate < _FULL_RATE:
        values, rate = resample(values, rate, _FULL_RATE)[0], _FULL_RATE
    # A fast recording stands for a slower sensor's too, which is quicker to replay.
    stride = max(1, int(rate / _FULL_RATE / _TEMPO))
    return Episode(values[::stride], rate / stride, max(1, round(seconds_ahead * rate / stride)))


def _shortest(series: Series) -> int:
    return _MIN_STEPS * step_samples(series.plan) + 2 * series.horizon
