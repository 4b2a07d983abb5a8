"""Quantile losses of a trained model on hourly series, beside two classical forecasts.

Usage: python tools/train_electricity.py ../shared/data/series/electricity_hourly.csv.gz

Each of the last 7 days is forecast from the hour before it, 1 to 24 hours ahead. Nothing is
trained or fitted on those days. The loss is twice the pinball loss, over the sum of the values.
The ten weeks before those days are then scored in the same way: the design was chosen on them.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from modecast import Forecaster
from modecast_host.horizon import Horizon
from modecast_host.training.corpus import Series, hold_out, read_series
from modecast_host.training.trainer import train_model

DAY, WEEK = 24, 168
Z90 = NormalDist().inv_cdf(0.9)
Quantiles = tuple[np.ndarray, np.ndarray]


def quantile_loss(truth: np.ndarray, forecast: np.ndarray, share: float) -> float:
    error = truth - forecast
    return 2 * np.maximum(share * error, (share - 1) * error).sum() / abs(truth).sum()


def deep(series: Series, scored: int) -> dict[str, Quantiles]:
    values = series.values
    model = train_model(*hold_out([replace(series, values=values[:-scored])], seed=0)).model
    forecaster = Forecaster(values.shape[1], DAY, series.rate or 1)
    model.load_into(forecaster, [])
    days, ahead, spread = [], [], []
    for row, sample in enumerate(values):
        left = len(values) - row
        if left <= scored and not left % DAY:
            days.append(forecaster.parts.deep.distribution(DAY))
        ahead.append(forecaster.update(sample))
        spread.append(forecaster.spread)
    mean, deviation = np.concatenate(days, axis=1)
    centre, half = (np.array(rows[-scored - DAY : -DAY]) for rows in (ahead, spread))
    return {
        "deep state-space model": (mean, mean + Z90 * deviation),
        "the same, by update(), always 24 h ahead": (centre, centre + half * Z90 / 1.645),
    }


def seasonal_naive(values: np.ndarray, scored: int) -> dict[str, Quantiles]:
    """Last week's value, and above it the 90th percentile of that forecast's past errors."""
    past, last_week = values[:-scored], values[-scored - WEEK : -WEEK]
    margin = np.quantile(past[WEEK:] - past[:-WEEK], 0.9, axis=0)
    return {
        "weekly seasonal naive": (last_week, last_week),
        "the same, with its past errors' p90": (last_week, last_week + margin),
    }


def smoothing(values: np.ndarray, season: int) -> Quantiles:
    """Additive Holt-Winters, fitted to each series' last 8 weeks at most."""

    def model(rows: np.ndarray) -> ETSModel:
        options = {"seasonal_periods": season, "initialization_method": "heuristic"}
        return ETSModel(pd.Series(rows), seasonal="add", **options)

    columns = []
    for column in values[-9 * WEEK :].T:
        parameters = model(column[:-WEEK]).fit(disp=False).params
        days = []
        for end in range(len(column) - WEEK, len(column), DAY):
            day = model(column[:end]).smooth(parameters).get_prediction(end, end + DAY - 1)
            days.append(day.summary_frame(alpha=0.2)[["mean", "pi_upper"]].to_numpy())
        columns.append(np.concatenate(days))
    median, upper = np.transpose(columns)
    return median, upper


def compare(title: str, series: Series, scored: int) -> None:
    values = series.values
    forecasts = deep(series, scored) | seasonal_naive(values, scored)
    if scored == WEEK:
        forecasts["exponential smoothing, daily"] = smoothing(values, DAY)
        forecasts["exponential smoothing, weekly"] = smoothing(values, WEEK)
    print(f"{title}: p50, p90")
    for name, (median, upper) in forecasts.items():
        truth = values[-scored:]
        losses = quantile_loss(truth, median, 0.5), quantile_loss(truth, upper, 0.9)
        print(f"  {name:42} {losses[0]:.4f} {losses[1]:.4f}", flush=True)


if __name__ == "__main__":
    (whole,) = read_series([Path(sys.argv[1])], Horizon(DAY, is_seconds=False), {})
    compare("Last week, trained on 2", replace(whole, values=whole.values[-3 * WEEK :]), WEEK)
    compare("Last week, trained on all before", whole, WEEK)
    compare("The ten weeks before it", replace(whole, values=whole.values[:-WEEK]), 10 * WEEK)
