"""ARIMA from statsmodels, made strictly causal: fitted on the past, then run forward."""

import warnings
from contextlib import suppress

import numpy as np
from statsmodels.tsa.arima.model import ARIMA

from ..scoring import NaiveForecasts, channel_weights, warm_up

_MAX_LAGS = 24
_ROWS_PER_LAG = 10
_FIT_ROWS = 1000
_LEAD_IN_ROWS = 100


def forecast(values: np.ndarray, horizon: int, rate: float | None) -> np.ndarray:
    """Row i is the forecast of row i + horizon; NaN where there was nothing to fit.

    Each channel is refitted when its history has doubled, and then every `_FIT_ROWS` rows.
    """
    held = NaiveForecasts(values.shape[1], 1).run(values)["hold"]
    forecasts = np.full(values.shape, np.nan)
    start = warm_up(rate)
    while start < len(values):
        stop = start + min(start, _FIT_ROWS)
        past = held[max(0, start - _FIT_ROWS) : start]
        for channel, weight in enumerate(channel_weights(past)):
            if weight:
                known = past[~np.isnan(past[:, channel]), channel]
                level = known.mean()
                coming = values[start:stop, channel]
                ahead = _fit_and_run((known - level) * weight, (coming - level) * weight, horizon)
                forecasts[start:stop, channel] = ahead / weight + level
        start = stop
    return forecasts


def _fit_and_run(past: np.ndarray, coming: np.ndarray, horizon: int) -> np.ndarray:
    lags = max(1, min(_MAX_LAGS, len(past) // _ROWS_PER_LAG))
    with warnings.catch_warnings():
        # Some window of every real recording is too short or too smooth for a clean fit.
        warnings.simplefilter("ignore")
        parameters = _fit(past, lags)
        if parameters is None:
            return np.full(len(coming), np.nan)
        series = np.concatenate([past[-_LEAD_IN_ROWS:], coming])
        run = ARIMA(series, order=(lags, 0, 0), trend="n").filter(parameters, return_ssm=True)
    reading = run.design[0, :, 0] @ np.linalg.matrix_power(run.transition[:, :, 0], horizon)
    return reading @ run.filtered_state[:, -len(coming) :]


def _fit(past: np.ndarray, lags: int) -> np.ndarray | None:
    """Burg's method is far quicker than maximum likelihood, and beat fits with an MA term."""
    model = ARIMA(past, order=(lags, 0, 0), trend="n")
    # Burg's breaks down on a signal with no noise.
    for method in ("burg", "yule_walker"):
        with suppress(ValueError, np.linalg.LinAlgError):
            return model.fit(method=method, return_params=True)
    return None
