"""Draw a simulation: signal, forecast and interval, with the regimes as bands."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..output.pictures import new_figure, plain, save_figure
from ..recording import Chunk
from .forecasts import Forecasts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CLOSE_UP_SECONDS = 30
FORECAST_COLOUR = "C3"
INTERVAL_STYLE: dict[str, Any] = {
    "color": FORECAST_COLOUR,
    "alpha": 0.2,
    "linewidth": 0,
    "label": "90% interval",
}


def when_due(said: np.ndarray, horizon: int) -> np.ndarray:
    """Each row moved to the time that it is a forecast of."""
    return np.concatenate([np.full((horizon, *said.shape[1:]), np.nan), said])[: len(said)]


def draw_forecast(
    axes: "Axes",
    t: np.ndarray,
    signal: np.ndarray,
    forecast: np.ndarray,
    spread: np.ndarray,
    width: float = 1.2,
) -> None:
    axes.fill_between(t, forecast - spread, forecast + spread, **INTERVAL_STYLE)
    axes.plot(t, signal, color="black", linewidth=width, label="signal")
    axes.plot(t, forecast, color=FORECAST_COLOUR, linewidth=width, label="forecast")


def save_forecast_picture(
    path: Path, pieces: list[tuple[Chunk, Forecasts]], summary: dict[str, Any]
) -> None:
    """The liveliest channel: whole above, and around a change of regime below."""
    figure = new_figure(12, 6)
    values = np.concatenate([chunk.values for chunk, _ in pieces])
    channel, horizon = int(np.argmax(np.nanstd(values, axis=0))), summary["horizon"]
    t = np.concatenate([chunk.t for chunk, _ in pieces])
    regime = np.concatenate([said.regime for _, said in pieces])
    forecast = when_due(np.concatenate([said.forecast[:, channel] for _, said in pieces]), horizon)
    spread = when_due(np.concatenate([said.spread[:, channel] for _, said in pieces]), horizon)
    changes = np.flatnonzero(np.diff(regime)) + 1

    whole, close = figure.subplots(2)
    for axes, width in ((whole, 0.4), (close, 1.2)):
        for start, end in pairwise([0, *changes, len(t) - 1]):
            axes.axvspan(t[start], t[end], color=f"C{regime[start] % 10}", alpha=0.13, linewidth=0)
            if axes is whole:
                place = axes.get_xaxis_transform()
                axes.text(
                    (t[start] + t[end]) / 2, 0.94, regime[start], transform=place, ha="center"
                )
        draw_forecast(axes, t, values[:, channel], forecast, spread, width)
        axes.set(ylabel=plain(summary["channels"][channel]), xlim=(t[0], t[-1]))
    middle = t[changes[0] if len(changes) else len(t) // 2]
    close.set(
        xlabel="time, s", xlim=(middle - _CLOSE_UP_SECONDS / 2, middle + _CLOSE_UP_SECONDS / 2)
    )
    close.legend(loc="upper left", ncols=3)
    whole.set_title(f"Forecasts made {horizon / summary['rate']:.3g} s earlier; bands are regimes")
    save_figure(figure, path)
