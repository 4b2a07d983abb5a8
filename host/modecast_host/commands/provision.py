from pathlib import Path

import click

from .. import options


@click.command()
@click.argument("model", type=options.INPUT_FILE)
@options.port
@options.as_json
def provision(model: Path, port: str | None, as_json: bool) -> None:
    """Send MODEL to a board, which uses it at once and after every boot."""
    from ..device import models
    from ..device.ports import Port
    from ..models.files import ModelFile
    from ..output import display

    file = ModelFile.read(model)
    with display.progress("sending") as progress:
        board = models.provision(Port(port), file, progress)
    if as_json:
        display.print_json({"model": file.summary(), "board": board})
        return
    out, header = display.console(), file.header
    names = ", ".join(map(repr, dict.fromkeys(header["names"]))) or "no named regimes"
    if "network" in header:
        names = f"a trained network and {names}"
    out.print(f"The board has stored and verified {model}, with {names}")
    if header["channels"] and abs(board["horizon"] / header["horizon"] - 1) > 0.1:
        out.print(
            f"Note: it was fitted {header['horizon']} samples ahead, and the board forecasts "
            f"{board['horizon']} ahead; the regimes serve, and forecasts are learnt anew"
        )
