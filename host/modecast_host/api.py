"""For notebooks: an array in, and arrays or figures out."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from modecast.modes import Mode

from .errors import ModecastError
from .evaluation.assessment import Assessment, Request
from .evaluation.contenders import DEFAULT_BASELINES, check_baselines
from .evaluation.series import Series, read_series
from .horizon import Horizon
from .numerics.arrays import as_table
from .recording.limit import MAX_VALUES
from .scoring import score_whole
from .simulation.setup import Setup
from .simulation.whole import replay_whole
from .tuning.budget import Budget
from .tuning.search import tune_series
from .workers import start_workers

File = str | PathLike[str]


@dataclass(frozen=True)
class Result:
    """Row i of each array was said after sample i; the forecast is for sample i + `horizon`.

    `lo` and `hi` bound the 90% interval. `modes` is keyed by regime. `score` and `coverage` are
    None if there are too few samples to score, and `regime_name` is None without a model.
    """

    horizon: int
    forecast: np.ndarray
    lo: np.ndarray
    hi: np.ndarray
    regime: np.ndarray
    regime_name: list[str] | None
    novelty: np.ndarray
    modes: dict[int, list[Mode]]
    score: float | None
    coverage: float | None


def read(
    file: File,
    rate: float | None = None,
    time: str | None = None,
    columns: str | Sequence[str] | None = None,
    labels: str | None = None,
    dates: str | None = None,
    rows: int | None = None,
) -> Series:
    """A recording's `values`, `t`, `rate`, `channels` and `labels`, read as the commands do."""
    return read_series(
        Path(file), rows, rate=rate, time=time, columns=columns, labels=labels, dates=dates
    )


def forecast(
    values: ArrayLike | Series,
    horizon: int | str | None = None,
    rate: float | None = None,
    *,
    model: File | None = None,
    settings: File | None = None,
    experts: str | None = None,
    memory: int | None = None,
    runtime: str = "numpy",
) -> Result:
    """Replay `values`, a row per sample with NaN for missing, as `modecast simulate` does.

    `horizon` is a number of samples, or a time such as "0.5s", which needs a `rate` in Hz. By
    default it is the model's own, or a log's, or "0.5s".
    """
    if runtime not in ("numpy", "micropython"):
        raise ModecastError(f"runtime must be 'numpy' or 'micropython', not {runtime!r}")
    setup = _setup(settings, model, experts, memory)
    series = _series(values, rate, setup)
    ahead_by = _optional(horizon) or setup.horizon(series.rate, series.logged_horizon)
    job = setup.settings_for(series.channels, series.rate, ahead_by)
    said, regimes = replay_whole(series.values, job, runtime)
    scores = score_whole(series.values, said.forecast, said.spread, job["horizon"], series.rate)
    shape = series.values.shape if isinstance(values, Series) else np.shape(values)
    ahead, spread = said.forecast.reshape(shape), said.spread.reshape(shape)
    return Result(
        horizon=job["horizon"],
        forecast=ahead,
        lo=ahead - spread,
        hi=ahead + spread,
        regime=said.regime,
        regime_name=said.regime_name,
        novelty=said.novelty,
        modes={regime: [Mode(*mode) for mode in modes] for regime, _, modes in regimes},
        score=scores.score,
        coverage=scores.coverage,
    )


def evaluate(
    values: ArrayLike | Series,
    horizons: int | str | Sequence[int | str] = (),
    rate: float | None = None,
    *,
    labels: Sequence[Any] | None = None,
    baselines: Sequence[str] = DEFAULT_BASELINES,
    model: File | None = None,
    settings: File | None = None,
    experts: str | None = None,
    memory: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """The figures of `modecast evaluate --json` for one recording."""
    check_baselines(baselines)
    setup = _setup(settings, model, experts, memory)
    series = _series(values, rate, setup)
    if labels is not None:
        if len(labels) != len(series.t):
            raise ModecastError(f"there are {len(labels)} labels for {len(series.t)} samples")
        # None and NaN mean unlabelled.
        texts = ["" if label is None or label != label else str(label) for label in labels]
        series = replace(series, labels=np.array(texts, dtype=object))
    asked = [_horizon(each) for each in np.array(horizons, dtype=object).flat]
    request = Request(asked, baselines, setup)
    with start_workers(jobs, scheduler) as workers:
        return Assessment(series, request, workers).figures()


def tune(
    values: ArrayLike | Series,
    horizon: int | str | None = None,
    rate: float | None = None,
    *,
    memory: int | None = None,
    mhz: float | None = None,
    cpu_share: float = Budget.cpu_share,
    jobs: int = 1,
    scheduler: str | None = None,
) -> dict[str, Any]:
    """The figures of `modecast tune --json`; its "settings" are keywords for `forecast`."""
    series, budget = _series(values, rate, Setup()), Budget(memory, mhz, cpu_share)
    with start_workers(jobs, scheduler) as workers:
        return tune_series(series, _optional(horizon), budget, workers)


def _setup(
    settings: File | None, model: File | None, experts: str | None, memory: int | None
) -> Setup:
    files = (None if file is None else Path(file) for file in (model, settings))
    return Setup.read(*files, experts=experts, memory=memory)


def _optional(horizon: Any) -> Horizon | None:
    return None if horizon is None else _horizon(horizon)


def _horizon(horizon: Any) -> Horizon:
    # A float is refused: 1.0 could be a sample or a second.
    if isinstance(horizon, str | Integral):
        with suppress(ValueError):
            return Horizon.parse(str(horizon))
    raise ModecastError(f'a horizon is a number of samples (25) or a time ("0.5s"): {horizon!r}')


def _series(values: ArrayLike | Series, rate: float | None, setup: Setup) -> Series:
    if rate is not None and not 0 < rate < math.inf:
        raise ModecastError(f"rate must be above 0, not {rate!r}")
    if isinstance(values, Series):
        return replace(values, rate=rate or values.rate)
    try:
        if np.iscomplexobj(values):
            raise ModecastError("the values must be real; give each part a channel of its own")
        table, names = as_table(np.asarray(values), None, 1, MAX_VALUES)
    except (TypeError, ValueError) as error:
        raise ModecastError(f"the values must be a table of numbers: {error}") from error
    if hasattr(values, "columns"):
        names = [str(name) for name in values.columns]
    elif setup.model and len(setup.model.header["channels"]) == len(names):
        names = setup.model.header["channels"]
    return Series("the array", names, rate, np.arange(len(table)) / (rate or 1), table)
