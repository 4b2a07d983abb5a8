from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon

_SPAN: dict[str, Any] = {
    "type": options.HORIZON,
    "metavar": "TIME|SAMPLES",
}


@click.command()
@click.argument("file", type=options.RECORDING)
@click.option("--out", type=options.OUTPUT_FILE, help="Write the repaired recording and its parts.")
@options.reading
@click.option(
    "--denoise", is_flag=True, help="Replace observed values by the signal without noise."
)
@click.option("--forecast", **_SPAN, help="Forecast this far past the end.")
@click.option("--holdout", **_SPAN, help="Fit without this much of the end, and score on it.")
@click.option("--trend", type=click.IntRange(1, 2), help="1: a wandering level; 2: with a slope.")
@click.option("--period", type=float, metavar="SAMPLES", help="The season's length; 0 for none.")
@click.option("--ar", type=int, metavar="ORDER", help="The autoregression's order; 0 for none.")
@click.option("--log/--no-log", default=None, help="Model the logarithm of the values.")
@click.option(
    "--variances",
    type=(float, float),
    metavar="TREND NOISE",
    help="Use a trend and noise alone, with these variances.",
)
@click.option("--separate", is_flag=True, help="Fill each channel from its own model only.")
@click.option("--plot", type=options.OUTPUT_FILE, help="Draw the result: .png, .svg or .pdf.")
@options.as_json
def smooth(
    file: Path,
    out: Path | None,
    reading: dict[str, Any],
    denoise: bool,
    forecast: Horizon | None,
    holdout: Horizon | None,
    separate: bool,
    plot: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Fill a recording's gaps, and split it into trend, season and noise.

    What is not set of --trend, --period, --ar and --log is chosen from the data.
    """
    from ..output.display import note, print_json, progress
    from ..output.files import refuse_to_overwrite_input
    from ..recording import Limit, Recording
    from ..smoothing import Choices, repair
    from ..smoothing.drawing import save_picture
    from ..smoothing.repaired_file import write_repaired
    from ..smoothing.verdict import show_repair

    for path in filter(None, (out, plot)):
        refuse_to_overwrite_input(path, file)
    recording = Recording(file, **reading)
    rows = recording.read(limit=Limit(repair.MAX_ROWS, "rows", "split it"), stamps=bool(out))
    if unfilled := recording.tally.lost - int(rows.filled.sum()):
        note(f"Warning: the longest gaps in time are cut short, by {unfilled:,} rows in all")
    with progress(recording.name) as advance:
        result = repair.smooth(
            rows.values,
            recording.channels,
            Choices(**choices),
            denoise=denoise,
            joint=not separate,
            forecast=forecast.samples(recording.rate) if forecast else 0,
            holdout=holdout.samples(recording.rate) if holdout else 0,
            advance=advance,
        )
    if plot:
        save_picture(plot, result, recording.rate)
    if out:
        write_repaired(out, recording, rows, result)
    (print_json if as_json else show_repair)({"file": recording.name, **result.summary()})
