from functools import partial
from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


def _horizons(text: str) -> list[Horizon]:
    return [Horizon.parse(part) for part in text.split(",")]


@click.command()
@options.recordings
@click.option(
    "--horizon",
    "horizons",
    type=click.types.FuncParamType(_horizons),
    multiple=True,
    metavar="TIME|SAMPLES,...",
    help="How far ahead to forecast.  [default: a model's own, or 0.1s,0.5s,1s]",
)
@click.option(
    "--baseline",
    "baselines",
    type=click.Choice(["arima", "state_space"]),
    multiple=True,
    help="Add a slow baseline; it needs the stats extra.",
)
@click.option("--quick", is_flag=True, help="Leave out RLS and textbook DMD.")
@click.option(
    "--max-score",
    type=options.Number(0),
    metavar="SCORE",
    help="Exit with status 1 if any file's score is above this at any horizon.",
)
@options.labels("to compare the regimes with")
@options.reading
@options.model
@options.forecaster
@options.workers
@options.as_json
def evaluate(
    paths: tuple[Path, ...],
    horizons: tuple[list[Horizon], ...],
    baselines: tuple[str, ...],
    quick: bool,
    max_score: float | None,
    labels: str | None,
    reading: dict[str, Any],
    model: Path | None,
    forecaster: dict[str, Any],
    workers: dict[str, Any],
    as_json: bool,
) -> None:
    """Score the forecasts of recordings, beside simpler methods."""
    from ..errors import ModecastError
    from ..evaluation.assessment import Request
    from ..evaluation.contenders import DEFAULT_BASELINES
    from ..evaluation.fleet import assess_files, scores_above
    from ..evaluation.series import read_series
    from ..evaluation.tables import show_evaluation
    from ..output.display import note, print_json, progress
    from ..recording import find_recordings
    from ..simulation.setup import Setup
    from ..workers import start_workers

    files = find_recordings(paths)
    request = Request(
        [horizon for group in horizons for horizon in group],
        baselines if quick else DEFAULT_BASELINES + baselines,
        Setup.read(model, **forecaster),
    )
    read = partial(read_series, labels=labels, **reading)
    with start_workers(**workers) as started, progress("evaluating") as advance:
        evaluation = assess_files(files, read, request, started, advance)
    problems = [failure["error"] for failure in evaluation["failures"]]
    if problems and len(files) == 1:
        raise ModecastError(problems[0])
    (print_json if as_json else show_evaluation)(evaluation)
    if max_score is not None:
        problems += scores_above(max_score, evaluation)
    for problem in problems:
        note(f"Error: {problem}")
    if problems:
        raise SystemExit(1)
