"""The unit of parallel work: run one forecaster over one series, at one horizon."""

import importlib
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..errors import MissingExtraError, ModecastError
from ..portable.baselines import Rls, TextbookDmd
from ..scoring import Scorer, real_values
from ..simulation.forecasts import Forecasts
from ..simulation.whole import replay_whole
from .agreement import label_agreement
from .ledger import Ledger
from .series import Series

NAIVE = ("hold", "mean")
DEFAULT_BASELINES = ("rls", "textbook_dmd")
# Each module has a `forecast(values, horizon, rate)` for a whole array, and needs this library.
_ON_REQUEST = {"arima": (".arima", "statsmodels"), "state_space": ("..smoothing.baseline", "scipy")}
BASELINES = (*DEFAULT_BASELINES, *_ON_REQUEST)
# Truncating on every sample takes about six times as long, for much the same errors.
_DMD_PERIOD = 10


@dataclass(frozen=True)
class Run:
    """`settings` are the `Forecaster`'s; a baseline takes only the horizon from them."""

    contender: str
    values: np.ndarray
    rate: float | None
    settings: dict[str, Any]
    labels: np.ndarray | None

    @classmethod
    def of(cls, contender: str, series: Series, settings: dict[str, Any]) -> "Run":
        labels = series.labels if contender == "modecast" else None
        return cls(contender, series.values, series.rate, settings, labels)


@dataclass(frozen=True)
class Outcome:
    """`ledgers` has the contender's errors, and those of the naive forecasts."""

    ledgers: dict[str, Ledger]
    us_per_sample: float
    coverage: float | None
    labels: dict[str, Any] | None


def check_baselines(names: Iterable[str]) -> None:
    for name in names:
        if name in _ON_REQUEST:
            if not find_spec(library := _ON_REQUEST[name][1]):
                raise MissingExtraError(library, "stats")
        elif name not in DEFAULT_BASELINES:
            raise ModecastError(f"there is no baseline {name!r}; choose from {BASELINES}")


def perform(run: Run) -> Outcome:
    (rows, channels), horizon = run.values.shape, run.settings["horizon"]
    forecaster = _forecaster(run)
    # The matrices are small, and the other cores have runs of their own.
    with threadpool_limits(1):
        start = time.thread_time()
        said = forecaster()
        seconds = time.thread_time() - start

    scorer = Scorer(channels, horizon, run.rate)
    ledgers = {name: Ledger.empty(rows, channels) for name in (run.contender, *NAIVE)}
    for first, errors in scorer.add_whole(run.values, said.forecast, said.spread):
        for ledger, its_errors in zip(ledgers.values(), errors, strict=True):
            ledger.enter(first, its_errors)
    labels = None if run.labels is None else label_agreement(run.labels, said.regime, run.rate)
    return Outcome(ledgers, seconds / rows * 1e6, scorer.scores().coverage, labels)


def _forecaster(run: Run) -> Callable[[], Forecasts]:
    """Imports are done here, so that they are not timed."""
    values, horizon = run.values, run.settings["horizon"]
    if run.contender == "modecast":
        return lambda: replay_whole(values, run.settings)[0]
    if run.contender in _ON_REQUEST:
        module = importlib.import_module(_ON_REQUEST[run.contender][0], __package__)
        return lambda: _bare(module.forecast(real_values(values), horizon, run.rate))
    shape = values.shape[1], horizon, run.rate or 1.0
    baseline = Rls(*shape) if run.contender == "rls" else TextbookDmd(*shape, _DMD_PERIOD)
    row = np.dtype((float, (values.shape[1],)))
    return lambda: _bare(np.fromiter(map(baseline.update, values), row, len(values)))


def _bare(forecast: np.ndarray) -> Forecasts:
    nothing = np.broadcast_to(0.0, forecast.shape)
    return Forecasts(forecast, nothing, nothing[:, 0], nothing[:, 0])
