"""What a model gains over a cold start, measured on the core itself."""

from dataclasses import replace

import numpy as np

from modecast import Forecaster

from ..horizon import fast_rate
from ..models.files import ModelFile
from ..scoring import Scorer
from .corpus import Series
from .traces import START_SECONDS

_MAX_ROWS = 60_000
# Of a recording whose start was trained on, this much is replayed before the scored rows.
_CONTEXT_ROWS = 2000


def forecasts(series: Series, model: ModelFile | None) -> np.ndarray:
    forecaster = Forecaster(series.values.shape[1], series.horizon, series.rate or 1)
    if model:
        model.load_into(forecaster, [])
    return np.array([forecaster.update(sample) for sample in series.values], dtype=float)


def error_ratios(series: Series, model: ModelFile) -> dict[str, float | None]:
    """The RMSE with the model over that without: in the first seconds, and as the score has it.

    "start" is from the very first forecast, and "scored_start" from where the score begins.
    None where there is nothing to compare.
    """
    skipped = max(0, series.first_scored - _CONTEXT_ROWS)
    values, first = series.values[skipped:][:_MAX_ROWS], series.first_scored - skipped
    series = Series(series.name, values, series.rate, series.horizon)
    said = forecasts(series, model), forecasts(series, None)
    if first:
        whole = _ratio(*(_rmse(series, forecast, first, None) for forecast in said))
        return {"start": None, "scored_start": None, "whole": whole}
    opening = round(START_SECONDS * series.plan.pace) + series.horizon
    early = replace(series, values=values[:opening])
    return {
        "start": _ratio(*(_rmse(series, forecast, 0, opening) for forecast in said)),
        "scored_start": _ratio(*(_scored_rmse(early, forecast[:opening]) for forecast in said)),
        "whole": _ratio(*(_scored_rmse(series, forecast) for forecast in said)),
    }


def _rmse(series: Series, forecast: np.ndarray, start: int, stop: int | None) -> float | None:
    """For rows `start` to `stop`, each channel in its standard deviation over those rows."""
    start = max(start, series.horizon)
    truth = np.ma.masked_invalid(series.values[start:stop])
    squares = (forecast[start - series.horizon :][: len(truth)] - truth) ** 2 / truth.var(axis=0)
    return float(np.sqrt(squares.mean())) if squares.count() else None


def _scored_rmse(series: Series, forecast: np.ndarray) -> float | None:
    # Slow series are scored from a fixed row, as those without a clock are.
    rate = fast_rate(series.rate)
    scorer = Scorer(series.values.shape[1], series.horizon, rate)
    scorer.add(series.values, forecast, np.zeros_like(forecast))
    return scorer.scores().rmse["modecast"]


def _ratio(trained: float | None, cold: float | None) -> float | None:
    return trained / cold if trained is not None and cold else None
