from functools import partial
from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


def _horizons(text: str) -> list[Horizon]:
    return [Horizon.parse(part) for part in text.split(",")]


@click.command()
@click.argument(
    "paths",
    metavar="FILE|DIR...",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, readable=False, path_type=Path),
)
@click.option(
    "--horizon",
    "horizons",
    type=click.types.FuncParamType(_horizons),
    multiple=True,
    metavar="H,H,...",
    help="How far ahead, as times or samples. The default is 0.1s,0.5s,1s, or the model's own.",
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
    type=click.FloatRange(0),
    metavar="SCORE",
    help="Exit with status 1 if any file's score is above this at any horizon.",
)
@options.labels
@options.rows
@options.reading
@options.model
@options.settings
@options.experts
@options.memory
@options.workers
@options.as_json
def evaluate(
    paths: tuple[Path, ...],
    horizons: tuple[list[Horizon], ...],
    baselines: tuple[str, ...],
    quick: bool,
    max_score: float | None,
    labels: str | None,
    rows: int | None,
    reading: dict[str, Any],
    model: Path | None,
    settings: Path | None,
    experts: str | None,
    memory: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Score the forecasts of recordings, beside simpler methods."""
    from ..errors import ModecastError
    from ..evaluation.assessment import Request
    from ..evaluation.contenders import DEFAULT_BASELINES
    from ..evaluation.executors import start_workers
    from ..evaluation.fleet import assess_files, scores_above
    from ..evaluation.series import read_series
    from ..evaluation.tables import show_evaluation
    from ..output.display import note, print_json, progress
    from ..recording import find_recordings
    from ..simulation.setup import Setup

    files = find_recordings(paths)
    request = Request(
        [horizon for group in horizons for horizon in group],
        baselines if quick else DEFAULT_BASELINES + baselines,
        Setup.read(settings, model, experts=experts, memory=memory),
    )
    read = partial(read_series, rows=rows, labels=labels, **reading)
    with start_workers(jobs, scheduler) as workers, progress("evaluating") as advance:
        evaluation = assess_files(files, read, request, workers, advance)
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
