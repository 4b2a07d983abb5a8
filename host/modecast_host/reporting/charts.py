"""A report's charts. None has more points for a longer recording."""

import math
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from ..evaluation.tables import NAMES
from ..numerics.arrays import runs
from ..output.pictures import new_figure, plain
from ..simulation.picture import FORECAST_COLOUR, INTERVAL_STYLE, draw_forecast
from .moments import movement_of
from .study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS = 1000
_MAX_LABELS = 12
_MAX_NAME = 22
# The fastest mode is drawn at most this share of a turn from 1, short of where it would alias.
_MAX_TURN = 0.4
_COLOURS = (
    "#1f77b4", "#ff7f0e", "#2ca02c", "#9467bd", "#8c564b", "#e377c2",
    "#17becf", "#bcbd22", "#393b79", "#ad494a", "#637939", "#7b4173",
)  # fmt: skip


def colour_of(place: int) -> str:
    return _COLOURS[place % len(_COLOURS)]


def overview(study: Study) -> "Figure":
    """Every channel from start to end. A long recording is drawn as the range of each column."""
    series = study.series
    count = len(series.channels)
    figure = new_figure(11, 0.9 + count * (0.95 if count <= 9 else 0.55) + 1.2 / count)
    strips = figure.subplots(count, sharex=True, squeeze=False)[:, 0]
    starts = _column_starts(study)
    for channel, axes in enumerate(strips):
        signal, forecast, spread = _channel(study, slice(None), channel)
        if len(series.t) <= 2 * _COLUMNS:
            draw_forecast(axes, series.t, signal, forecast, spread, width=0.7)
        else:
            for bottom, top, style in (
                (forecast - spread, forecast + spread, INTERVAL_STYLE),
                (signal, signal, {"color": "black", "linewidth": 0.5, "label": "signal"}),
                (
                    forecast,
                    forecast,
                    {"color": FORECAST_COLOUR, "linewidth": 0.3, "label": "forecast"},
                ),
            ):
                extent = np.fmin.reduceat(bottom, starts), np.fmax.reduceat(top, starts)
                axes.fill_between(series.t[starts], *extent, **style)
        if study.weights[channel]:
            # The interval's brief flares after a surprise would dwarf the signal.
            low, high = np.nanmin(signal), np.nanmax(signal)
            axes.set_ylim(low - 0.15 * (high - low), high + 0.15 * (high - low))
        axes.set_ylabel(_short(series.channels[channel]), rotation=0, ha="right", va="center")
    _time_axis(strips[-1], study, slice(None))
    figure.legend(*strips[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


def timeline(study: Study, regimes: list[dict[str, Any]]) -> "Figure":
    """When each of these regimes held, above the recording's labels and the novelty."""
    lanes = [
        (regime_title(regime), study.regime == regime["id"], colour_of(place))
        for place, regime in enumerate(regimes)
    ]
    if (others := ~np.isin(study.regime, [regime["id"] for regime in regimes])).any():
        lanes.append(("other regimes", others, "silver"))
    groups = [lanes]
    if (labels := study.series.labels) is not None:
        common = dict(Counter(filter(None, labels)).most_common(_MAX_LABELS))
        in_order = [label for label in dict.fromkeys(labels) if label in common]
        groups += [[(label, labels == label, "dimgrey") for label in in_order]] if common else []

    heights = [0.2 * len(group) + 0.15 for group in groups] + [0.9]
    figure = new_figure(11, sum(heights) + 0.7)
    *panels, last = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    starts = _column_starts(study)
    edges = np.append(study.series.t[starts], study.series.t[-1])
    for axes, group in zip(panels, groups, strict=True):
        for lane, (_, inside, colour) in enumerate(group):
            present = np.logical_or.reduceat(inside, starts)
            spans = [(start, stop - start) for start, stop in edges[runs(present)]]
            axes.broken_barh(spans, (lane - 0.4, 0.8), color=colour, linewidth=0)
        axes.set_yticks(range(len(group)), [_short(name) for name, _, _ in group])
        axes.set_ylim(len(group) - 0.4, -0.6)
    last.fill_between(
        edges[:-1], np.maximum.reduceat(study.novelty, starts), color="slategrey", lw=0
    )
    last.axhline(0.5, color="black", linewidth=0.6, linestyle=":")
    for number, moment in enumerate(study.figures["novel_moments"], 1):
        last.text(moment["t"], moment["novelty"] + 0.03, str(number), ha="center")
    last.set(ylim=(0, 1.3), yticks=(0, 0.5, 1), ylabel="novelty")
    _time_axis(last, study, slice(None))
    return figure


def close_up(study: Study, rows: slice, width: float, mark: int | None = None) -> "Figure":
    """The channel that moves most in these rows."""
    series = study.series
    channel = int(np.argmax(movement_of(series.values[rows], study.weights)))
    figure = new_figure(width, 2.2)
    axes = figure.subplots()
    draw_forecast(axes, series.t[rows], *_channel(study, rows, channel), width=0.9)
    if mark is not None:
        axes.axvline(series.t[mark], color="slategrey", linestyle="--")
    axes.set_ylabel(_short(series.channels[channel]))
    _time_axis(axes, study, rows)
    return figure


def eigenvalues(modes: list[dict[str, float]], rate: float) -> tuple[np.ndarray, int]:
    """Those of the operator for a step of several samples, and that number.

    For one sample, a motion's eigenvalues would all crowd around 1.
    """
    poles = np.array([complex(-mode["decay"], math.tau * mode["frequency"]) for mode in modes])
    fastest = np.abs(poles).max() / math.tau
    step = max(1, int(_MAX_TURN * rate / fastest)) if fastest else 1
    return np.exp(poles * step / rate), step


def unit_circle(modes: list[dict[str, float]], rate: float, colour: str) -> "Figure":
    points, step = eigenvalues(modes, rate)
    figure = new_figure(2.4, 2.4)
    axes = figure.subplots()
    circle = np.exp(np.linspace(0, math.tau * 1j, 120))
    axes.plot(circle.real, circle.imag, color="grey", linewidth=0.8)
    axes.plot([-1, 1, math.nan, 0, 0], [0, 0, math.nan, -1, 1], color="gainsboro", linewidth=0.6)
    strongest = max(mode["amplitude"] for mode in modes) or 1
    areas = [8 + 90 * mode["amplitude"] / strongest for mode in modes]
    for side, alpha in ((points.conj(), 0.35), (points, 0.9)):
        axes.scatter(side.real, side.imag, areas, color=colour, alpha=alpha, lw=0, zorder=3)
    for number, point in enumerate(points, 1):
        place = point + 0.2 * np.exp(1j * np.angle(point))
        axes.text(place.real, place.imag, str(number), ha="center", va="center", size=8)
    limit = max(1, np.abs(points).max()) + 0.3
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    axes.set_title(f"for a step of {step} sample{'s' * (step > 1)}", size=8, y=-0.08)
    axes.set_axis_off()
    return figure


def error_against_horizon(study: Study) -> "Figure":
    horizons, rate = study.figures["horizons"], study.series.rate
    ahead = [each["horizon"] / (rate or 1) for each in horizons]
    figure = new_figure(5.6, 3.6)
    axes = figure.subplots()
    for place, name in enumerate(horizons[0]["baselines"]):
        errors = [each["baselines"][name]["rmse"] for each in horizons]
        axes.plot(ahead, errors, ".-", color=colour_of(place), lw=1, label=NAMES.get(name, name))
    errors = [each["rmse"] for each in horizons]
    axes.plot(ahead, errors, "o-", color=FORECAST_COLOUR, linewidth=2.2, label="modecast")
    # A baseline that blows up must not flatten the rest.
    top = min(axes.get_ylim()[1], 4 * max(errors) + 1)
    axes.set(xlabel=f"horizon, {_unit(study)}", ylabel="RMSE in standard deviations", ylim=(0, top))
    axes.set_xlim(left=0)
    axes.legend(ncols=2, fontsize=9)
    return figure


def regime_title(regime: dict[str, Any]) -> str:
    return f"regime {regime['id']}" + (f": {regime['name']}" if regime["name"] else "")


def _channel(study: Study, rows: slice, channel: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    place = rows, channel
    return study.series.values[place], study.forecast[place], study.spread[place]


def _column_starts(study: Study) -> np.ndarray:
    rows = len(study.series.t)
    return np.arange(0, rows, math.ceil(rows / _COLUMNS))


def _time_axis(axes: "Axes", study: Study, rows: slice) -> None:
    t = study.series.t[rows]
    axes.set_xlabel(f"time, {_unit(study)}")
    axes.ticklabel_format(axis="x", useOffset=False)
    if t[-1] > t[0]:
        axes.set_xlim(t[0], t[-1])


def _unit(study: Study) -> str:
    return "s" if study.series.rate else "samples"


def _short(name: str) -> str:
    return plain(name if len(name) <= _MAX_NAME else f"{name[:12]}…{name[-9:]}")
