from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("file", type=options.RECORDING)
@options.optional_horizon
@click.option(
    "--out",
    type=options.OUTPUT_FILE,
    default="modecast-report.html",
    show_default=True,
    help="Where to save the page.",
)
@click.option("--quick", is_flag=True, help="Leave out the empirical-dynamics analysis.")
@options.labels
@options.rows
@options.reading
@options.model
@options.settings
@options.experts
@options.memory
@options.workers
@options.as_json
def report(
    file: Path,
    horizon: Horizon | None,
    out: Path,
    quick: bool,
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
    """Write one self-contained HTML page on how a recording is forecast."""
    from ..evaluation.executors import start_workers
    from ..evaluation.series import read_series
    from ..output.display import note, print_json, progress
    from ..output.files import refuse_to_overwrite_input, replacing
    from ..reporting.page import check_libraries, render
    from ..reporting.study import study_series
    from ..simulation.setup import Setup

    check_libraries()
    refuse_to_overwrite_input(out, *filter(None, (file, model, settings)))
    setup = Setup.read(settings, model, experts=experts, memory=memory)
    with replacing(out) as draft, progress("reporting") as advance:
        series = read_series(file, rows, labels=labels, **reading)
        with start_workers(jobs, scheduler) as workers:
            study = study_series(series, horizon, setup, workers, advance)
        page = render(study, with_dynamics=not quick)
        draft.write_text(page, encoding="utf-8", errors="replace")
    if as_json:
        print_json(study.figures)
    note(f"Saved {out}")
