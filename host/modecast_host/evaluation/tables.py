"""An evaluation's figures, as tables for people."""

from typing import Any

from rich.console import Console

from ..horizon import duration
from ..models.tables import describe_start
from ..output.display import console, describe_rows, table
from .bootstrap import Difference

NAMES = {
    "mean": "running mean",
    "rls": "RLS",
    "textbook_dmd": "textbook DMD",
    "arima": "ARIMA",
    "state_space": "state space",
}
METHOD_HEADINGS = ("RMSE", "MAE", "score", "µs", "RMSE gap (95%)")
LEGEND = (
    "RMSE and MAE are in standard deviations, and µs is CPU time per sample. A score below 1 beats "
    "both hold and the running mean. The gap is modecast's RMSE minus that row's: modecast is "
    "better if its whole interval is negative."
)


def method_rows(figures: dict[str, Any]) -> list[list[str]]:
    """Of one horizon: each method's name, and its cells under `METHOD_HEADINGS`."""
    return [
        [
            NAMES.get(name, name),
            *(f"{method[key]:.3f}" for key in ("rmse", "mae", "score")),
            "" if method["us_per_sample"] is None else f"{method['us_per_sample']:,.0f}",
            str(Difference(**method["difference"])) if "difference" in method else "",
        ]
        for name, method in ({"modecast": figures} | figures["baselines"]).items()
    ]


def describe_agreement(labels: dict[str, Any]) -> str:
    return (
        f"Agreement of regimes with labels: {labels['agreement']:.2f} "
        f"({labels['regime_switches']} switches, {labels['label_changes']} label changes)"
    )


def show_evaluation(evaluation: dict[str, Any]) -> None:
    out = console()
    for line in describe_start(evaluation):
        out.print(line)
    for file in evaluation["files"]:
        _show_file(out, file)
    if len(evaluation["files"]) > 1:
        summary = evaluation["summary"]
        scores = table("geometric mean of scores", *(each["asked"] for each in summary))
        scores.add_row("modecast", *(f"{each['score']:.3f}" for each in summary))
        for name in summary[0]["baselines"]:
            cells = (f"{each['baselines'][name]:.3f}" for each in summary)
            scores.add_row(NAMES.get(name, name), *cells)
        scores.add_section()
        scores.add_row("modecast's worst file", *(f"{each['worst_score']:.3f}" for each in summary))
        scores.add_row("files", *(str(each["files"]) for each in summary))
        out.print(scores)
    if evaluation["files"]:
        out.print(LEGEND, soft_wrap=False)


def _show_file(out: Console, file: dict[str, Any]) -> None:
    out.print(describe_rows(file))
    for figures in file["horizons"]:
        ahead = duration(figures["horizon"], file["rate"])
        errors = table(f"{ahead} ahead", *METHOD_HEADINGS)
        errors.show_edge = False
        for row in method_rows(figures):
            errors.add_row(*row)
        out.print()
        out.print(errors)
        out.print(f"The 90% interval covered {figures['coverage']:.1%} of the outcomes")
        if figures["labels"]:
            out.print(describe_agreement(figures["labels"]))
    out.print()
