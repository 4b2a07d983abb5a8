"""A simulation's summary, as tables for people."""

from typing import Any

from rich.console import Console

from ..horizon import duration, fast_rate
from ..models.tables import describe_start, main_frequencies, regime_title
from ..output.display import console, describe_rows, print_json, table

_MAX_REGIME_LINES = 12


def show_summary(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    out, rate = console(), summary["rate"]
    out.print(describe_rows(summary), *describe_start(summary), sep="\n")
    ahead = f"{duration(summary['horizon'], rate)} ahead"
    if summary["score"] is None:
        out.print(f"No score {ahead}: the recording is too short for that, or does not vary.")
    else:
        errors = table(f"forecast, {ahead}", "RMSE in standard deviations")
        mean = f"mean of the last {duration(summary['mean_window'], rate)}"
        for key, name in (
            ("modecast", "modecast"),
            ("hold", "hold the last sample"),
            ("mean", mean),
        ):
            errors.add_row(name, f"{summary['rmse'][key]:.3f}")
        out.print(errors)
        out.print(f"Score {summary['score']:.3f} (below 1 beats both naive forecasts)")
        out.print(f"The 90% interval covered {summary['coverage']:.1%} of the outcomes")
    _show_regimes(out, summary)


def _show_regimes(out: Console, summary: dict[str, Any]) -> None:
    # Days and months are better told in samples than in microhertz.
    rate = summary["rate"] or 1
    unit, per = ("Hz", 1) if fast_rate(rate) else ("cycles per sample", rate)
    regimes = table("regime", "share of rows", f"main frequencies, {unit}")
    largest = sorted(summary["regimes"], key=lambda regime: -regime["rows"])[:_MAX_REGIME_LINES]
    total = sum(regime["rows"] for regime in summary["regimes"])
    for regime in sorted(largest, key=lambda regime: regime["id"]):
        share = f"{regime['rows'] / total:.1%}"
        regimes.add_row(regime_title(regime), share, main_frequencies(regime["modes"], per))
    if left_out := len(summary["regimes"]) - len(largest):
        regimes.caption = f"and {left_out} smaller ones, which --json lists"
    out.print(regimes)
    if summary["lean"]:
        out.print("With so little memory, frequencies are known only for the last regime.")
