"""A model's summary, as tables for people."""

from typing import Any

from ..horizon import duration
from ..output.display import console, print_json, table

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
