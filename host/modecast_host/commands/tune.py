import math
from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


def _megahertz(text: str) -> float:
    if not 1 <= float(text) < math.inf:
        raise ValueError(f"{text} is not a clock of 1 MHz or more")
    return float(text)


def _share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise ValueError(f"{text} is not a share above 0 and at most 1")
    return float(text)


@click.command()
@click.argument("file", type=options.RECORDING)
@options.optional_horizon
@click.option("--out", type=options.OUTPUT_FILE, help="Write the settings here, for --settings.")
@click.option(
    "--memory", type=click.IntRange(1), metavar="BYTES", help="The most heap the state may take."
)
@click.option("--mhz", type=_megahertz, metavar="MHZ", help="The board's clock, for a time budget.")
@click.option(
    "--cpu-share",
    type=_share,
    metavar="SHARE",
    help="How much of that clock the forecaster may take; the default is 0.5.",
)
@options.rows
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
    rows: int | None,
    reading: dict[str, Any],
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Find the best settings for a recording within a board's memory and time."""
    from ..evaluation.executors import start_workers
    from ..evaluation.series import read_series
    from ..output.display import note, print_json, progress
    from ..output.files import refuse_to_overwrite_input
    from ..settings import write_settings
    from ..tuning.budget import Budget
    from ..tuning.search import tune_series
    from ..tuning.tables import show_tuning

    if cpu_share and not mhz:
        raise click.UsageError("--cpu-share needs --mhz")
    if out:
        refuse_to_overwrite_input(out, file)
    series = read_series(file, rows, **reading)
    budget = Budget(memory, mhz, cpu_share or Budget.cpu_share)
    with start_workers(jobs, scheduler) as workers, progress("tuning") as advance:
        tuning = tune_series(series, horizon, budget, workers, advance)
    (print_json if as_json else show_tuning)(tuning)
    if out:
        job = {key: tuning[key] for key in ("channels", "rate", "horizon", "budget")}
        write_settings(out, tuning["settings"], job)
        note(f"Saved {out}")
