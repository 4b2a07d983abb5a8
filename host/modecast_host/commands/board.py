from pathlib import Path
from typing import Any

import click

from .. import options
from ..virtual import SENSORS


@click.command()
@click.argument("file", type=options.RECORDING)
@click.option("--link", type=click.Path(path_type=Path), help="Link this path to the port.")
@click.option(
    "--speed",
    type=options.Number(0, 1000),
    default=1.0,
    show_default=True,
    metavar="X",
    help="Times real time; 0 is as fast as it can.",
)
@click.option("--sensor", type=click.Choice(SENSORS), default=SENSORS[0], show_default=True)
@click.option(
    "--files",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the board's files in this folder; otherwise they go when it stops.",
)
@options.reading
def board(
    file: Path,
    link: Path | None,
    speed: float,
    sensor: str,
    files: Path | None,
    reading: dict[str, Any],
) -> None:
    """Run a virtual board whose sensor replays FILE, until stopped. Prints its port."""
    import signal
    from contextlib import suppress

    from ..virtual.board import VirtualBoard

    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        signal.signal(stop, signal.default_int_handler)
    virtual = VirtualBoard(file, speed=speed, sensor=sensor, files=files, link=link, **reading)
    with suppress(KeyboardInterrupt), virtual:
        click.echo(virtual.device)
        click.echo(
            f"The board is running; Ctrl-C stops it. Next: modecast flash --port {virtual.port}",
            err=True,
        )
        virtual.wait()
