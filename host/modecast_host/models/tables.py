"""A model's summary, as tables for people."""

from typing import Any

from ..horizon import duration
from ..output.display import console, print_json, table
from ..settings import as_flags

_MAIN_MODES = 3
# Of the strongest mode's amplitude.
_MAIN_SHARE = 0.25


def show_model(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    out, rate = console(), summary["rate"]
    out.print(
        f"A model of {summary['bytes']:,} bytes for {', '.join(summary['channels'])} "
        f"at {rate:.4g} Hz, {duration(summary['horizon'], rate)} ahead"
    )
    regimes = table("regime", "seen for, s", "main frequencies, Hz")
    for regime in summary["regimes"]:
        regimes.add_row(
            regime_title(regime), f"{regime['seconds']:.0f}", main_frequencies(regime["modes"])
        )
    out.print(regimes)


def show_merge(summary: dict[str, Any], as_json: bool) -> None:
    show_model(summary, as_json)
    if not as_json:
        pooled = [regime for regime in summary["regimes"] if regime["teachers"] > 1]
        teachers = sum(regime["teachers"] for regime in pooled)
        console().print(
            f"{len(pooled)} regimes were learnt from {teachers} matching ones, "
            f"{len(summary['regimes']) - len(pooled)} had no match and were kept, "
            f"and {summary['left_out']} found no room in the bank."
        )


def regime_title(regime: dict[str, Any]) -> str:
    return f"{regime['id']} {regime['name']}".strip()


def main_frequencies(modes: list[dict[str, float]], per: float = 1) -> str:
    waves = modes[:_MAIN_MODES]
    main = [mode for mode in waves if mode["amplitude"] >= _MAIN_SHARE * waves[0]["amplitude"]]
    return ", ".join(f"{mode['frequency'] / per:.3g}" for mode in main) or "none"


def describe_start(figures: dict[str, Any]) -> list[str]:
    """A line for the model that a run started from, and one for its settings, if it had them."""
    lines = []
    if model := figures["model"]:
        holds = ["a trained network"] if model["network"] else []
        if count := model["regimes"]:
            holds.append(f"{count} {'named ' * bool(model['names'])}regime{'s' * (count > 1)}")
        lines.append(f"Started from {model['file']}, with {' and '.join(holds) or 'no regimes'}")
    if figures["settings"]:
        lines.append(f"Settings: {as_flags(figures['settings'])}")
    return lines
