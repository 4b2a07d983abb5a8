"""Score forecasts against what followed, beside the naive forecasts, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modecast.gaps import MAX_VALUE

from .horizon import fast_rate

_WARM_UP_SECONDS = 4
_MEAN_SECONDS = 2
# For a recording that is counted in samples. No warm-up is shorter.
_WARM_UP_SAMPLES = 20
_MEAN_SAMPLES = 100
_CHUNK_ROWS = 4096


@dataclass
class Scores:
    """RMSEs pool the channels, each in its standard deviations. None: nothing to score."""

    rmse: dict[str, float | None]
    score: float | None
    coverage: float | None


def real_values(values: np.ndarray) -> np.ndarray:
    """With NaN for all that the core takes as missing on sight."""
    return np.where(np.abs(values) < MAX_VALUE, values, np.nan)


def channel_weights(values: np.ndarray) -> np.ndarray:
    """One over each channel's standard deviation; 0 for a channel that does not vary."""
    weights = np.zeros(values.shape[1])
    for channel, column in enumerate(values.T):
        column = real_values(column)
        column = column[~np.isnan(column)]
        if len(column) and (deviation := (column - column[0]).std()):
            weights[channel] = 1 / deviation
    return weights


def warm_up(rate: float | None) -> int:
    """The first row whose forecast is scored."""
    return max(round(_WARM_UP_SECONDS * (rate or 0)), _WARM_UP_SAMPLES)


def mean_window(rate: float | None) -> int:
    return round(_MEAN_SECONDS * rate) if (rate := fast_rate(rate)) else _MEAN_SAMPLES


class NaiveForecasts:
    """Hold the last real sample; and the mean of the real samples in the last `window`."""

    def __init__(self, channels: int, window: int) -> None:
        self._window = window
        self._tail = np.full((window, channels), np.nan)
        self._held = np.full((1, channels), np.nan)

    def run(self, values: np.ndarray) -> dict[str, np.ndarray]:
        rows = np.concatenate([self._held, values])
        latest = np.where(np.isnan(rows), 0, np.arange(len(rows))[:, None])
        hold = np.take_along_axis(rows, np.maximum.accumulate(latest), axis=0)[1:]
        self._held = hold[-1:]

        rows = np.concatenate([self._tail, values])
        self._tail = rows[-self._window :]
        sums, counts = np.nancumsum(rows, axis=0), np.cumsum(~np.isnan(rows), axis=0)
        sums = sums[self._window :] - sums[: -self._window]
        counts = counts[self._window :] - counts[: -self._window]
        return {"hold": hold, "mean": np.where(counts, sums / np.maximum(counts, 1), hold)}


class Scorer:
    def __init__(self, channels: int, horizon: int, rate: float | None) -> None:
        self.mean_window = mean_window(rate)
        self._first_target = horizon + warm_up(rate)
        self._horizon = horizon
        self._naive = NaiveForecasts(channels, self.mean_window)
        self._rows = 0
        # Forecast, spread, hold and mean, for the rows whose outcome is still to come.
        self._pending = np.full((4, horizon, channels), np.nan)
        self._squares = np.zeros((3, channels))
        self._covered, self._scored = np.zeros(channels), np.zeros(channels)
        self._origin = np.full(channels, np.nan)
        self._moments = np.zeros((3, channels))

    def add(self, values: np.ndarray, forecast: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Returns the errors that fell due: of the forecast, hold and mean; NaN if unscored."""
        values = real_values(values)
        naive = self._naive.run(values)
        # Giving no answer counts as holding, so that all are scored on the same outcomes.
        forecast = np.where(np.isfinite(forecast), forecast, naive["hold"])
        made = np.stack([forecast, spread, naive["hold"], naive["mean"]])
        made = np.concatenate([self._pending, made], axis=1)
        self._pending = made[:, -self._horizon :]
        due = made[:, : len(values)]

        errors = due[[0, 2, 3]] - values
        scored = ~np.isnan(errors[1])
        scored[: max(0, self._first_target - self._rows)] = False
        self._squares += np.where(scored, errors**2, 0).sum(axis=1)
        self._covered += (scored & (np.abs(errors[0]) <= due[1])).sum(axis=0)
        self._scored += scored.sum(axis=0)
        self._rows += len(values)

        # Moments about a value of the channel's own, which no offset can swamp.
        self._origin = np.where(np.isnan(self._origin), naive["hold"][-1], self._origin)
        centred = values - self._origin
        self._moments += [(~np.isnan(centred)).sum(0), *np.nansum([centred, centred**2], axis=1)]
        return np.where(scored, errors, np.nan)

    def add_whole(
        self, values: np.ndarray, forecast: np.ndarray, spread: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        """`add` in chunks, which bounds its memory. Yields each one's first row and errors."""
        for first in range(0, len(values), _CHUNK_ROWS):
            rows = slice(first, first + _CHUNK_ROWS)
            yield first, self.add(values[rows], forecast[rows], spread[rows])

    def scores(self) -> Scores:
        count, total, squares = self._moments
        count = np.maximum(count, 1)
        variance = squares / count - (total / count) ** 2
        used = (variance > 0) & (self._scored > 0)
        names = ("modecast", "hold", "mean")
        if not used.any():
            return Scores(dict.fromkeys(names), None, None)
        scored = self._scored[used].sum()
        rmse = np.sqrt((self._squares[:, used] / variance[used]).sum(axis=1) / scored).tolist()
        naive = min(rmse[1:])
        return Scores(
            rmse=dict(zip(names, rmse, strict=True)),
            score=rmse[0] / naive if naive else None,
            coverage=float(self._covered[used].sum() / scored),
        )


def score_whole(
    values: np.ndarray, forecast: np.ndarray, spread: np.ndarray, horizon: int, rate: float | None
) -> Scores:
    scorer = Scorer(values.shape[1], horizon, rate)
    for _ in scorer.add_whole(values, forecast, spread):
        pass
    return scorer.scores()
