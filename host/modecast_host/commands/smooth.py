from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon

# Values: for fewer, starting a process takes longer than it saves.
_WORTH_PROCESSES = 100_000


@click.command()
@click.argument("file", type=options.RECORDING)
@options.out("Write the repaired recording and its parts to this CSV file.")
@options.reading
@click.option(
    "--denoise", is_flag=True, help="Replace observed values by the signal without noise."
)
@options.span("--forecast", "Forecast this far past the end.")
@options.span("--holdout", "Fit without this much of the end, and score on it.")
@click.option("--trend", type=click.IntRange(1, 2), help="1: a wandering level; 2: with a slope.")
@options.span("--period", "The season's length; 0 for none.", options.ANY_SPAN)
@click.option(
    "--ar", type=click.IntRange(0), metavar="ORDER", help="The autoregression's order; 0 for none."
)
@click.option("--log/--no-log", default=None, help="Model the logarithm of the values.")
@click.option(
    "--variances",
    type=(options.Number(0), options.Number(0)),
    metavar="TREND NOISE",
    help="Use a trend and noise alone, with these variances.",
)
@click.option("--separate", is_flag=True, help="Fill each channel from its own model only.")
@options.plot("the result")
@options.workers
@options.as_json
def smooth(
    file: Path,
    out: Path | None,
    reading: dict[str, Any],
    denoise: bool,
    forecast: Horizon | None,
    holdout: Horizon | None,
    period: Horizon | None,
    separate: bool,
    plot: Path | None,
    workers: dict[str, Any],
    as_json: bool,
    **choices: Any,
) -> None:
    """Fill a recording's gaps, and split it into trend, season and noise.

    What is not set of --trend, --period, --ar and --log is chosen from the data.
    """
    from ..output.display import note, note_saved, print_json, progress
    from ..output.files import check_outputs
    from ..recording import Limit, Recording
    from ..smoothing import Choices, repair
    from ..smoothing.drawing import save_picture
    from ..smoothing.repaired_file import write_repaired
    from ..smoothing.verdict import show_repair
    from ..workers import start_workers

    check_outputs([out, plot], [file])
    recording = Recording(file, **reading)
    rows = recording.read(limit=Limit(repair.MAX_ROWS, "rows"), stamps=bool(out))
    if unfilled := recording.tally.lost - int(rows.filled.sum()):
        note(f"Warning: the longest gaps in time are cut short, by {unfilled:,} rows in all")
    if rows.values.size < _WORTH_PROCESSES or len(recording.channels) == 1:
        workers["jobs"] = workers["jobs"] or 1
    with start_workers(**workers) as started, progress(recording.name) as advance:
        result = repair.smooth(
            rows.values,
            recording.channels,
            Choices(period=period.exact_samples(recording.rate) if period else None, **choices),
            denoise=denoise,
            joint=not separate,
            forecast=forecast.samples(recording.rate) if forecast else 0,
            holdout=holdout.samples(recording.rate) if holdout else 0,
            map_=started.executor.map,
            advance=advance,
        )
    if plot:
        save_picture(plot, result, recording.rate)
    if out:
        write_repaired(out, recording, rows, result)
    (print_json if as_json else show_repair)(result.summary() | recording.facts())
    note_saved(out, plot)
