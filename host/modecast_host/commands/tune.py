from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("file", type=options.RECORDING)
@options.optional_horizon
@options.out("Write the settings here, for --settings.")
@options.memory
@click.option(
    "--mhz", type=options.Number(1), metavar="MHZ", help="The board's clock, for a time budget."
)
@click.option(
    "--cpu-share",
    type=options.Number(0, 1, min_open=True),
    metavar="SHARE",
    help="How much of that clock the forecaster may take.  [default: 0.5]",
)
@options.reading
@options.workers
@options.as_json
def tune(
    file: Path,
    horizon: Horizon | None,
    out: Path | None,
    memory: int | None,
    mhz: float | None,
    cpu_share: float | None,
    reading: dict[str, Any],
    workers: dict[str, Any],
    as_json: bool,
) -> None:
    """Find the best settings for a recording within a board's memory and time."""
    from ..evaluation.series import read_series
    from ..output.display import note_saved, print_json, progress
    from ..output.files import check_outputs
    from ..settings import write_settings
    from ..tuning.budget import Budget
    from ..tuning.search import tune_series
    from ..tuning.tables import show_tuning
    from ..workers import start_workers

    if cpu_share and not mhz:
        raise click.UsageError("--cpu-share needs --mhz")
    check_outputs([out], [file])
    series = read_series(file, **reading)
    budget = Budget(memory, mhz, cpu_share or Budget.cpu_share)
    with start_workers(**workers) as started, progress("tuning") as advance:
        tuning = tune_series(series, horizon, budget, started, advance)
    (print_json if as_json else show_tuning)(tuning)
    if out:
        job = {key: tuning[key] for key in ("channels", "rate", "horizon", "budget")}
        write_settings(out, tuning["settings"], job)
    note_saved(out)
