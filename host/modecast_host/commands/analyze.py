from pathlib import Path
from typing import Any

import click

from .. import options


@click.command()
@click.argument("file", type=options.RECORDING)
@options.reading
@click.option(
    "--dimension",
    type=click.IntRange(1, 30),
    metavar="E",
    help="Of the embedding.  [default: the best]",
)
@options.span("--lag", "Between an embedding's values.")
@options.span("--exclusion", "Neighbours must be further apart than this.", options.ANY_SPAN)
@click.option(
    "--split",
    type=click.IntRange(0),
    multiple=True,
    metavar="ROW",
    help="A separate segment starts at this row, counted from 0. Repeat it for more.",
)
@click.option("--split-at-labels", is_flag=True, help="A segment starts where the label changes.")
@options.seed
@options.plot("the analysis")
@options.as_json
def analyze(
    file: Path,
    reading: dict[str, Any],
    split: tuple[int, ...],
    split_at_labels: bool,
    plot: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Tell whether a signal is predictable, how far, and what drives what."""
    from ..dynamics import analysis
    from ..dynamics.drawing import save_picture
    from ..dynamics.segments import segment_starts
    from ..dynamics.verdict import show_analysis
    from ..output.display import note_saved, print_json, progress
    from ..output.files import check_outputs
    from ..recording import Limit, Recording

    check_outputs([plot], [file])
    recording = Recording(file, **reading)
    rows = recording.read(limit=Limit(analysis.MAX_ROWS, "rows"))
    for name in ("lag", "exclusion"):
        settings[name] = settings[name] and settings[name].samples(recording.rate)
    settings["splits"] = [*split, *segment_starts(recording, rows, split_at_labels)]
    with progress(recording.name) as advance:
        result = analysis.analyze(
            rows.values, recording.channels, recording.rate, advance=advance, **settings
        )
    if plot:
        save_picture(plot, result)
    (print_json if as_json else show_analysis)(result.summary() | recording.facts())
    note_saved(plot)
