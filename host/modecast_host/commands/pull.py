from pathlib import Path

import click

from .. import options
from ..device.options import port


@click.command()
@click.argument("model", type=options.OUTPUT_FILE)
@port
@click.option("--save", is_flag=True, help="Also store it on the board, for the next boot.")
@options.as_json
def pull(model: Path, port: str | None, save: bool, as_json: bool) -> None:
    """Fetch what a board has learnt so far, into the file MODEL."""
    from .. import display
    from ..device import models
    from ..device.ports import Port

    file = models.pull(Port(port), save)
    file.write(model)
    display.show_model(file.summary(), as_json)
    display.note(f"Saved {model}")
