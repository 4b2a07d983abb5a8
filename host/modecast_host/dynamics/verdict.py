"""An analysis' summary in plain words."""

from collections.abc import Callable
from typing import Any

from ..horizon import duration
from ..output.display import console, describe_rows, table
from .predictability import USEFUL_SKILL

_MAX_LINKS = 15
_FEW_ROWS = 200
_FINDINGS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "Analysed without a straight-line trend": lambda channel: channel["detrended"],
    "Predictable": lambda channel: channel["skill"] >= USEFUL_SKILL,
    "Hardly predictable": lambda channel: channel["skill"] < USEFUL_SKILL,
    "Nonlinear": lambda channel: channel["nonlinear"],
    "Linear, as far as the test can tell": lambda channel: not channel["nonlinear"],
}


def verdict(summary: dict[str, Any]) -> list[str]:
    """The findings as sentences, ending with the advice."""
    channels, advice = summary["channels"], summary["advice"]
    lines = [
        f"{finding}: {', '.join(names)}."
        for finding, holds in _FINDINGS.items()
        if (names := [name for name, channel in channels.items() if holds(channel)])
    ]
    lines += [f"Skipped {name}: it {reason}." for name, reason in summary["skipped"].items()]
    if len(channels) > 1:
        lines += _causes(summary)
    if not advice["horizon"]:
        return [*lines, "Advice: similar moments forecast this no better than naive forecasts do."]
    lines += [
        f"Leave out {name}: it {why}." for name, why in advice["drop"].items() if name in channels
    ]
    horizon = duration(advice["horizon"], summary["rate"])
    return [
        *lines,
        f"Advice: forecast up to {horizon} ahead (the median over channels), "
        f"and keep {', '.join(advice['keep'])}.",
    ]


def _causes(summary: dict[str, Any]) -> list[str]:
    skill = {
        (link["from"], link["to"]): link["skill"][-1]
        for link in summary["cross_maps"]
        if link["causal"]
    }
    lines, told = [], set()
    for cause, effect in sorted(skill, key=lambda pair: -skill[pair]):
        forth, back = skill[cause, effect], skill.get((effect, cause))
        if back is None:
            lines.append(f"{cause} drives {effect} (cross-map skill {forth:.2f}).")
        elif (effect, cause) not in told:
            lines.append(
                f"{cause} and {effect} drive each other, or share a driver "
                f"(cross-map skill {forth:.2f} and {back:.2f})."
            )
        told.add((cause, effect))
    if len(lines) > _MAX_LINKS:
        lines[_MAX_LINKS:] = [f"--json lists {len(lines) - _MAX_LINKS} weaker links."]
    if lines and summary["rows"] < _FEW_ROWS:
        lines.append("With so few rows, take these links as hints: one event can make them.")
    return lines or ["No channel is found to drive another."]


def show_analysis(summary: dict[str, Any]) -> None:
    out = console()
    out.print(describe_rows(summary))
    alone = table("channel", "E", "lag", "skill", "useful horizon", "best θ", "gain over linear")
    together = table("skill, by embedding", "univariate", "multivariate", "multiview")
    for name, channel in summary["channels"].items():
        alone.add_row(
            name,
            str(channel["embedding_dimension"]),
            str(channel["lag"]),
            f"{channel['skill']:.3f}",
            duration(useful, summary["rate"]) if (useful := channel["useful_horizon"]) else "none",
            f"{channel['theta']:g}",
            f"{channel['nonlinear_gain']:.1%}",
        )
        if skills := channel["skill_by_embedding"]:
            together.add_row(name, *(f"{skill:.3f}" for skill in skills.values()))
    out.print(alone)
    if together.row_count:
        out.print(together)
    out.print("\n".join(verdict(summary)))
