"""Draw a repair."""

from pathlib import Path
from typing import Any

import numpy as np

from ..horizon import fast_rate
from ..numerics.arrays import runs
from ..output.pictures import new_figure, plain, save_figure
from .repair import Repair

_MAX_CHANNELS = 8
# Rows shown in close-up: this many, or a few times the gap.
_CLOSE_UP = 300


def save_picture(path: Path, repair: Repair, rate: float | None) -> None:
    """A row for each channel: the whole signal, the parts, and the longest gap from close by."""
    names, rate = list(repair.models)[:_MAX_CHANNELS], fast_rate(rate)
    columns = 3 if len(repair.values) > 2 * _CLOSE_UP and repair.filled.any() else 2
    figure = new_figure(5.5 * columns, 1.2 + 2 * len(names))
    grid = figure.subplots(len(names), columns, squeeze=False)
    t = np.arange(len(repair.values)) / (rate or 1)
    for name, (whole, parts, *close) in zip(names, grid, strict=True):
        column = repair.names.index(name)
        _signal(whole, repair, column, t, slice(None))
        whole.set_ylabel(plain(name))
        if repair.forecast:
            value, low, high = (rows[:, column] for rows in repair.forecast)
            later = (len(t) + np.arange(len(value))) / (rate or 1)
            whole.fill_between(later, low, high, color="C0", alpha=0.25, lw=0)
            whole.plot(later, value, color="C0", lw=1, label="forecast")
        for key, part in repair.parts[name].items():
            parts.plot(t, part, lw=0.7, label=key, zorder=3 if key == "trend" else 2)
        parts.legend(fontsize="small", ncols=4, loc="upper left")
        if close:
            gaps = runs(repair.filled[:, column]).tolist() or [[0, 0]]
            start, stop = max(gaps, key=lambda gap: gap[1] - gap[0])
            reach = max(_CLOSE_UP // 4, 3 * (stop - start))
            _signal(close[0], repair, column, t, slice(max(0, start - reach), stop + reach))
    for axes, title in zip(grid[0], ("Signal", "Parts", "The longest gap"), strict=False):
        axes.set_title(title)
    for axes in grid[-1]:
        axes.set_xlabel("time, s" if rate else "sample")
    grid[0, 0].legend(fontsize="small", ncols=4, loc="upper left")
    save_figure(figure, path)


def _signal(axes: Any, repair: Repair, column: int, t: np.ndarray, rows: slice) -> None:
    t, filled = t[rows], repair.filled[rows, column]
    values, low, high = (table[rows, column] for table in (repair.values, repair.low, repair.high))
    axes.plot(t, repair.observed[rows, column], color="black", lw=0.6, label="observed")
    if repair.denoised:
        axes.plot(t, values, color="C2", lw=0.8, label="denoised")
    if filled.any():
        axes.vlines(t[filled], low[filled], high[filled], color="C3", alpha=0.2)
        axes.plot(t[filled], values[filled], ".", color="C3", ms=2, label="filled, 95% interval")
