"""Draw an analysis."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..horizon import fast_rate
from ..output.pictures import new_figure, plain, save_figure
from .analysis import Analysis
from .predictability import THETAS, USEFUL_SKILL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_NAMED_LINES = 12
_Panel = Callable[[Any, Analysis], None]


def figures(analysis: Analysis) -> "dict[str, Figure]":
    """One figure for each question, keyed by its title."""
    drawn = {}
    for title, panel in _panels(analysis).items():
        drawn[title] = new_figure(6, 3.6)
        panel(drawn[title].subplots(), analysis)
    return drawn


def save_picture(path: Path, analysis: Analysis) -> None:
    panels = _panels(analysis)
    columns = len(panels) // 2
    figure = new_figure(5 * columns, 7.5)
    for axes, (title, panel) in zip(figure.subplots(2, columns).flat, panels.items(), strict=True):
        panel(axes, analysis)
        axes.set_title(title)
    save_figure(figure, path)


def _panels(analysis: Analysis) -> dict[str, _Panel]:
    panels: dict[str, _Panel] = {
        "Skill against embedding dimension": _dimension,
        "Skill against horizon": _horizon,
        "Nonlinearity: S-map skill against θ": _theta,
        "S-map coefficients over time": _coefficients,
    }
    if analysis.links:
        panels |= {"Cross-map convergence": _convergence, "What drives what": _causes}
    return panels


def _curves(axes: Any, curves: dict[str, tuple[Any, Any]], xlabel: str, ylabel: str) -> None:
    lines = [axes.plot(x, y, marker=".", markersize=4, lw=1)[0] for x, y in curves.values()]
    axes.set(xlabel=xlabel, ylabel=ylabel)
    if 0 < len(lines) <= _MAX_NAMED_LINES:
        axes.legend(lines, map(plain, curves), fontsize="small", ncols=1 + len(lines) // 5)


def _time(analysis: Analysis, rows: Any) -> tuple[np.ndarray, str]:
    rate = fast_rate(analysis.rate)
    return np.divide(rows, rate or 1), "s" if rate else "samples"


def _dimension(axes: Any, analysis: Analysis) -> None:
    skills = {name: found.skill_by_dimension for name, found in analysis.channels.items()}
    curves = {name: (list(skill), list(skill.values())) for name, skill in skills.items()}
    _curves(axes, curves, "embedding dimension E", "skill")


def _horizon(axes: Any, analysis: Analysis) -> None:
    curves = {
        name: (_time(analysis, found.reach.horizons)[0], found.reach.skill)
        for name, found in analysis.channels.items()
    }
    _curves(axes, curves, f"horizon, {_time(analysis, 0)[1]}", "skill")
    axes.axhline(USEFUL_SKILL, color="grey", linestyle=":")


def _theta(axes: Any, analysis: Analysis) -> None:
    curves = {name: (THETAS, found.nonlinearity.skill) for name, found in analysis.channels.items()}
    _curves(axes, curves, "θ (0 is linear)", "skill")


def _coefficients(axes: Any, analysis: Analysis) -> None:
    name, found = max(analysis.channels.items(), key=lambda item: item[1].nonlinearity.gain)
    fit = found.nonlinearity.best
    assert fit.coefficients is not None
    t, unit = _time(analysis, fit.rows)
    curves = {
        f"lag {tap * found.channel.lag}": (t, slopes)
        for tap, slopes in enumerate(fit.coefficients.T[1:4])
    }
    _curves(axes, curves, f"time, {unit}", f"{plain(name)}, θ = {found.nonlinearity.theta:g}")


def _convergence(axes: Any, analysis: Analysis) -> None:
    ranked = sorted(analysis.links.items(), key=lambda item: (item[1].causal, item[1].skill[-1]))
    curves = {
        f"{cause} {'→' if link.causal else '↛'} {effect}": (link.library_sizes, link.skill)
        for (cause, effect), link in ranked[:-7:-1]
    }
    _curves(axes, curves, "library size", "cross-map skill")
    axes.set_xscale("log")


def _causes(axes: Any, analysis: Analysis) -> None:
    names = list(analysis.channels)
    skill = np.full((len(names), len(names)), np.nan)
    for (cause, effect), link in analysis.links.items():
        row, column = names.index(cause), names.index(effect)
        skill[row, column] = link.skill[-1]
        if link.causal:
            axes.plot(column, row, "o", color="white", markeredgecolor="black")
    image = axes.imshow(skill, vmin=0, vmax=1, cmap="Blues", aspect="auto")
    axes.figure.colorbar(image, label="cross-map skill; a dot marks a cause")
    labels = [plain(name) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=30, ha="right")
    axes.set_yticks(range(len(names)), labels)
    axes.set(xlabel="to", ylabel="from")
