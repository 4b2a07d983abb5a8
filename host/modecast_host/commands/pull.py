from pathlib import Path

import click

from .. import options


@click.command()
@click.argument("model", type=options.OUTPUT_FILE)
@options.port
@click.option("--save", is_flag=True, help="Also store it on the board, for the next boot.")
@options.as_json
def pull(model: Path, port: str | None, save: bool, as_json: bool) -> None:
    """Fetch what a board has learnt so far, into the file MODEL."""
    from ..device import models
    from ..device.ports import Port
    from ..models.tables import show_model
    from ..output import display
    from ..output.files import check_outputs

    check_outputs([model])
    file = models.pull(Port(port), save)
    file.write(model)
    show_model(file.summary(), as_json)
    display.note_saved(model)
