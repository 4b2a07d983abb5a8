"""The state-space model as a forecaster to compare others with."""

import numpy as np

from .fitting import MIN_VALUES, Choices, fit

_FIRST_FIT_SECONDS = 2
_FIRST_FIT_ROWS = 3 * MIN_VALUES
_GROWTH = 3
_WARM_UP = 1000


def forecast(values: np.ndarray, horizon: int, rate: float | None = None) -> np.ndarray:
    """Row i holds the forecast of row i + horizon; it and its model come from rows 0 to i alone.

    The model is fitted anew each time the past has tripled. Until then, the last value holds.
    """
    values = np.asarray(values, dtype=float)
    first = max(_FIRST_FIT_ROWS, round(_FIRST_FIT_SECONDS * (rate or 0)))
    columns = [_forecast(series, horizon, first) for series in values.reshape(len(values), -1).T]
    return np.column_stack(columns).reshape(values.shape)


def _forecast(series: np.ndarray, horizon: int, start: int) -> np.ndarray:
    seen = np.isfinite(series)
    latest = np.maximum.accumulate(np.where(seen, np.arange(len(series)), 0))
    ahead = np.where(seen[latest], series[latest], np.nan)
    while start < len(series):
        stop, past = _GROWTH * start, series[:start][seen[:start]]
        if len(past) >= MIN_VALUES and np.ptp(past):
            # An order-2 trend would carry a passing slope far beyond the signal's range.
            model = fit(series[:start], Choices(trend=1, log=False))
            early = max(0, latest[start] - _WARM_UP)
            ahead[start:stop] = model.predict(series[early:stop], horizon)[start - early :]
        start = stop
    return ahead
