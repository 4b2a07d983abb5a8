"""Draw a simulation: signal, forecast and interval, with the regimes as bands."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from .errors import MissingExtraError, ModecastError
from .files import replacing
from .recording import Chunk
from .simulation import Forecasts

_CLOSE_UP_SECONDS = 30


def save_forecast_picture(
    path: Path, pieces: list[tuple[Chunk, Forecasts]], summary: dict[str, Any]
) -> None:
    """The liveliest channel: whole above, and around a change of regime below."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise MissingExtraError("matplotlib", "plot") from error

    values = np.concatenate([chunk.values for chunk, _ in pieces])
    channel, horizon = int(np.argmax(np.nanstd(values, axis=0))), summary["horizon"]
    t = np.concatenate([chunk.t for chunk, _ in pieces])
    regime = np.concatenate([said.regime for _, said in pieces])
    # Each forecast is drawn at the time it is for.
    forecast = np.concatenate([said.forecast[:, channel] for _, said in pieces])[:-horizon]
    spread = np.concatenate([said.spread[:, channel] for _, said in pieces])[:-horizon]
    changes = np.flatnonzero(np.diff(regime)) + 1

    figure = Figure(figsize=(12, 6), layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise ModecastError(f"{path}: name the picture .png, .svg or .pdf")
    whole, close = figure.subplots(2)
    for axes, width in ((whole, 0.4), (close, 1.2)):
        for start, end in pairwise([0, *changes, len(t) - 1]):
            axes.axvspan(t[start], t[end], color=f"C{regime[start] % 10}", alpha=0.13, linewidth=0)
            if axes is whole:
                place = axes.get_xaxis_transform()
                axes.text(
                    (t[start] + t[end]) / 2, 0.94, regime[start], transform=place, ha="center"
                )
        band = forecast - spread, forecast + spread
        axes.fill_between(t[horizon:], *band, color="C3", alpha=0.2, lw=0, label="90% interval")
        axes.plot(t, values[:, channel], color="black", linewidth=width, label="signal")
        axes.plot(t[horizon:], forecast, color="C3", linewidth=width, label="forecast")
        axes.set(ylabel=summary["channels"][channel], xlim=(t[0], t[-1]))
    middle = t[changes[0] if len(changes) else len(t) // 2]
    close.set(
        xlabel="time, s", xlim=(middle - _CLOSE_UP_SECONDS / 2, middle + _CLOSE_UP_SECONDS / 2)
    )
    close.legend(loc="upper left", ncols=3)
    whole.set_title(f"Forecasts made {horizon / summary['rate']:.3g} s earlier; bands are regimes")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=100)
