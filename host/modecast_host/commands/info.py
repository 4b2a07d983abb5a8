from pathlib import Path
from typing import Any

import click

from .. import options


@click.command()
@click.argument("file", type=options.RECORDING)
@options.reading
@options.labels("to count, if it is not called label")
@options.as_json
def info(file: Path, reading: dict[str, Any], labels: str | None, as_json: bool) -> None:
    """Show how a recording is read: its rate, channels, gaps and labels."""
    from ..output.display import print_json, progress
    from ..recording import Recording
    from ..recording.description import describe, show_description

    recording = Recording(file, labels=labels, **reading)
    with progress(recording.name) as advance:
        figures = describe(recording, advance)
    (print_json if as_json else show_description)(figures)
