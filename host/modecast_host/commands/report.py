from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("file", type=options.RECORDING)
@options.optional_horizon
@options.out("The page to write.", default="modecast-report.html")
@click.option("--quick", is_flag=True, help="Leave out the empirical-dynamics analysis.")
@options.labels("to compare the regimes with")
@options.reading
@options.model
@options.forecaster
@options.workers
@options.as_json
def report(
    file: Path,
    horizon: Horizon | None,
    out: Path,
    quick: bool,
    labels: str | None,
    reading: dict[str, Any],
    model: Path | None,
    forecaster: dict[str, Any],
    workers: dict[str, Any],
    as_json: bool,
) -> None:
    """Write one self-contained HTML page on how a recording is forecast."""
    from ..evaluation.series import read_series
    from ..output.display import note_saved, print_json, progress
    from ..output.files import check_outputs, replacing
    from ..reporting.page import check_libraries, render
    from ..reporting.study import study_series
    from ..simulation.setup import Setup
    from ..workers import start_workers

    check_libraries()
    check_outputs([out], [file, model, forecaster["settings"]])
    setup = Setup.read(model, **forecaster)
    with replacing(out) as draft, progress("reporting") as advance:
        series = read_series(file, labels=labels, **reading)
        with start_workers(**workers) as started:
            study = study_series(series, horizon, setup, started, not quick, advance)
        page = render(study)
        draft.write_text(page, encoding="utf-8", errors="replace")
    if as_json:
        print_json(study.figures)
    note_saved(out)
