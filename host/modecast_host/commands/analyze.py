from pathlib import Path
from typing import Any

import click

from .. import options


@click.command()
@click.argument("file", type=options.RECORDING)
@options.reading
@click.option(
    "--dimension", type=click.IntRange(1, 30), help="The embedding dimension E; else the best."
)
@click.option(
    "--lag", type=click.IntRange(1, 10**6), metavar="ROWS", help="Between an embedding's values."
)
@click.option(
    "--exclusion",
    type=click.IntRange(0, 10**6),
    metavar="ROWS",
    help="Neighbours must be further away in time than this.",
)
@click.option(
    "--split",
    type=click.IntRange(0),
    multiple=True,
    metavar="ROW",
    help="A separate segment starts at this row, counted from 0. Repeat it for more.",
)
@click.option("--split-at-labels", is_flag=True, help="A segment starts where the label changes.")
@click.option("--seed", type=click.IntRange(0), default=0, help="For libraries and surrogates.")
@click.option("--plot", type=options.OUTPUT_FILE, help="Draw the analysis: .png, .svg or .pdf.")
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
    from ..output.display import print_json, progress
    from ..output.files import refuse_to_overwrite_input
    from ..recording import Limit, Recording

    if plot:
        refuse_to_overwrite_input(plot, file)
    recording = Recording(file, **reading)
    rows = recording.read(limit=Limit(analysis.MAX_ROWS, "rows", "split it"))
    settings["splits"] = [*split, *segment_starts(recording, rows, split_at_labels)]
    with progress(recording.name) as advance:
        result = analysis.analyze(
            rows.values, recording.channels, recording.rate, advance=advance, **settings
        )
    if plot:
        save_picture(plot, result)
    (print_json if as_json else show_analysis)({"file": recording.name, **result.summary()})
