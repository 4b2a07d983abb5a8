"""What `train` reports: the gain on held-out recordings, and the cost on a board."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from ..output.display import console, print_json, table
from .corpus import Series
from .cost import board_cost
from .gain import error_ratios
from .trainer import Trained

# A smaller change than this is within what another seed would give.
_MIN_GAIN = 0.005
_MAX_JUDGED = 20


def summarise(
    trained: Trained,
    training: Sequence[Series],
    held_out: Sequence[Series],
    advance: Callable[[float], None],
) -> dict[str, Any]:
    """The figures that `--json` prints. A ratio is the error with the model over that without."""
    judged = held_out[:_MAX_JUDGED]
    rows: list[dict[str, Any]] = []
    for series in judged:
        rows.append({"file": series.name, **error_ratios(series, trained.model)})
        advance(len(rows) / len(judged))
    means = {part: _mean([row[part] for row in rows]) for part in ("start", "whole")}
    plan = max((series.plan for series in training), key=lambda plan: plan.channels)
    return {
        "trained_on": [series.name for series in training],
        "steps": trained.steps,
        "best_step": trained.best_step,
        "resumed_from": trained.resumed_from,
        "held_out": rows,
        "ratio": means,
        "gains": {part: bool(mean and mean < 1 - _MIN_GAIN) for part, mean in means.items()},
        "bytes": len(trained.model.data),
        "board": board_cost(trained.model.header["network"], plan),
    }


def show(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(figures)
        return
    out, board, count = console(), figures["board"], len(figures["trained_on"])
    resumed = f", resumed from step {figures['resumed_from']}" if figures["resumed_from"] else ""
    out.print(
        f"Trained on {count} recording{'s' * (count != 1)} for {figures['steps']} steps{resumed}; "
        f"step {figures['best_step']} was best, and is kept"
    )
    changes = table("held out: error against a cold start", "at the start", "whole recording")
    for row in [*figures["held_out"], {"file": "mean", **figures["ratio"]}]:
        changes.add_row(Path(row["file"]).name, _change(row["start"]), _change(row["whole"]))
    out.print(changes)
    out.print(verdict(figures["gains"]))
    out.print(
        f"On a Cortex-M4F, with {board['channels']} channels at {board['rate']:.4g} Hz, it adds "
        f"about {board['bytes']:,} bytes and {board['instructions']:,} instructions per sample"
    )


def verdict(gains: dict[str, bool]) -> str:
    if gains["whole"]:
        return "The model forecasts the held-out data better than a cold start does."
    if gains["start"]:
        return "The model helps at the start only. There is no gain over whole recordings."
    return "There is no gain on the held-out data: the forecaster does as well without this model."


def _mean(ratios: Sequence[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio]
    return geometric_mean(known) if known else None


def _change(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio - 1:+.1%}"
