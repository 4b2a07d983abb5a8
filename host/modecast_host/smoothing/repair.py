"""The whole job: a model for each channel, the gaps filled, the parts, and a forecast."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from ..errors import ModecastError
from ..numerics.arrays import as_table, runs
from ..numerics.threads import one_thread
from .filling import Trial, fill, side_by_side
from .fitting import MIN_VALUES, Choices, fit
from .model import Estimate, Model, Smoothed

MAX_ROWS = 1_000_000
MAX_FORECAST = 100_000
_MAGNITUDES = 1e-100, 1e100


@dataclass(frozen=True)
class Repair:
    """Arrays have a column for each of `names`; `models`, `parts` and `holdout` are keyed by name.

    A channel in `skipped` has too few values for a model, and is left as it is. `low` and `high`
    bound a filled sample, and the signal without noise elsewhere.
    """

    names: list[str]
    observed: np.ndarray
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    denoised: bool
    models: dict[str, Model]
    skipped: list[str]
    parts: dict[str, dict[str, np.ndarray]]
    trial: Trial | None
    forecast: Estimate | None
    holdout: dict[str, dict[str, float]]

    @property
    def filled(self) -> np.ndarray:
        return np.isnan(self.observed) & np.isfinite(self.values)

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.values),
            "filled": int(self.filled.sum()),
            "denoised": self.denoised,
            "channels": {name: self._channel(name) for name in self.models},
            "skipped": self.skipped,
            "trial": asdict(self.trial) if self.trial else None,
        }

    def _channel(self, name: str) -> dict[str, Any]:
        column, model = self.names.index(name), self.models[name]
        gaps = np.diff(runs(np.isnan(self.observed[:, column])))
        spreads = {key: float(np.std(part)) for key, part in self.parts[name].items()}
        forecast = self.forecast._asdict() if self.forecast else {}
        return {
            "model": model.describe(),
            **asdict(model),
            "filled": int(gaps.sum()),
            "gaps": len(gaps),
            "longest_gap": int(gaps.max(initial=0)),
            "standard_deviations": spreads,
            "forecast": {key: rows[:, column].tolist() for key, rows in forecast.items()} or None,
            "holdout": self.holdout.get(name),
        }


@one_thread
def smooth(
    values: np.ndarray,
    names: Sequence[str] | None = None,
    choices: Choices | None = None,
    *,
    denoise: bool = False,
    joint: bool = True,
    forecast: int = 0,
    holdout: int = 0,
    map_: Callable[..., Iterable[Any]] = map,
    advance: Callable[[float], None] = lambda share: None,
) -> Repair:
    """`values` has a column per channel, with NaN for missing.

    `forecast` is how many rows to forecast past the end. With `holdout`, the models are fitted
    without that many last rows, and scored on their forecast of them. An executor's `map` as
    `map_` does the channels side by side.
    """
    values, names = as_table(values, names, MIN_VALUES, MAX_ROWS)
    if not 0 <= forecast <= MAX_FORECAST:
        raise ModecastError(f"the forecast must be of 0 to {MAX_FORECAST:,} samples")
    if not 0 <= holdout <= len(values) - MIN_VALUES:
        raise ModecastError(f"holding out {holdout} of {len(values)} rows leaves too few to fit")
    training = len(values) - holdout
    usable = np.isfinite(values[:training]).sum(axis=0) >= MIN_VALUES
    if not usable.any():
        raise ModecastError(f"no channel has the {MIN_VALUES} values that a model takes")
    columns = {name: values[:, index] for index, name in enumerate(names) if usable[index]}
    models: dict[str, Model] = {}
    smoothed = {}
    each = partial(_fit_and_smooth, training=training, choices=choices)
    for name, both in zip(columns, map_(each, columns, columns.values()), strict=True):
        models[name], smoothed[name] = both
        advance(0.7 * len(models) / len(columns))
    known = values[:, usable]
    separate = side_by_side([one.estimate for one in smoothed.values()])
    filling, trial = fill(known, list(models.values()), separate, joint)
    value, low, high = np.where(np.isnan(known), filling, separate)
    parts = {name: one.parts for name, one in smoothed.items()}
    for own, change in zip(parts.values(), (value - separate.value).T, strict=True):
        own["ar" if "ar" in own else "noise"] += change

    def spread_out(table: np.ndarray) -> np.ndarray:
        whole = np.full((len(table), len(names)), np.nan)
        whole[:, usable] = table
        return whole

    ahead = None
    if forecast:
        pieces = [models[name].forecast(series, forecast) for name, series in columns.items()]
        ahead = Estimate(*map(spread_out, side_by_side(pieces)))
    return Repair(
        names=names,
        observed=values,
        values=np.where(np.isnan(values) | (denoise & usable), spread_out(value), values),
        low=spread_out(low),
        high=spread_out(high),
        denoised=denoise,
        models=models,
        skipped=[name for name in names if name not in models],
        parts=parts,
        trial=trial,
        forecast=ahead,
        holdout={
            name: _score(models[name], series[:training], series[training:])
            for name, series in columns.items()
            if np.isfinite(series[training:]).any()
        },
    )


@one_thread
def _fit_and_smooth(
    name: str, series: np.ndarray, training: int, choices: Choices | None
) -> tuple[Model, Smoothed]:
    try:
        if (size := np.nanmax(np.abs(series))) and not _MAGNITUDES[0] < size < _MAGNITUDES[1]:
            raise ModecastError(f"values of size {size:.0e} are out of range; rescale them")
        model = fit(series[:training], choices)
        return model, model.smooth(series)
    except ModecastError as error:
        raise ModecastError(f"{name}: {error}") from error


def _score(model: Model, past: np.ndarray, future: np.ndarray) -> dict[str, float]:
    seen = np.isfinite(future)
    value, low, high = (rows[seen] for rows in model.forecast(past, len(future)))
    future, last = future[seen], past[np.isfinite(past)][-1]
    return {
        "rows": len(seen),
        "rmse": float(np.sqrt(np.mean((value - future) ** 2))),
        "hold_rmse": float(np.sqrt(np.mean((last - future) ** 2))),
        "coverage": float(np.mean((low <= future) & (future <= high))),
    }
