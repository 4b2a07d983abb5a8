from typing import Any

import click

from .. import options
from ..horizon import Horizon


def _pin(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


@click.command()
@options.port
@click.option("--rate", type=options.HERTZ, metavar="HZ", help="Samples per second.  [first: 50]")
@options.span("--horizon", "How far ahead to forecast.  [first: 0.5s]")
@click.option("--channels", type=click.Choice([3, 6]), help="3 leaves out the gyroscope.")
@click.option("--i2c", type=_pin, metavar="ID", help="The I2C bus.")
@click.option("--sda", type=_pin, metavar="PIN", help="Its data pin.")
@click.option("--scl", type=_pin, metavar="PIN", help="Its clock pin.")
@click.option(
    "--sensor",
    metavar="auto|FILE",
    help="auto finds the IMU; a file on the board is replayed in its place.",
)
@click.option(
    "--autosave", type=options.Number(0), metavar="SECONDS", help="Save this often; 0 is never."
)
@click.option("--watchdog/--no-watchdog", default=None, help="Reset a board that hangs for 8 s.")
@options.forecaster
@click.option("--replace-main", is_flag=True, help="Set your own main.py aside as main.py.N.bak.")
@click.option("--source", is_flag=True, help="Copy source files, even if bytecode would fit.")
@click.option(
    "--rom/--no-rom", default=None, help="Keep the code in the board's ROMFS, to spare the heap."
)
@options.as_json
def flash(
    port: str | None,
    horizon: Horizon | None,
    sensor: str | None,
    forecaster: dict[str, Any],
    replace_main: bool,
    source: bool,
    rom: bool | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Install the firmware on a board, and start it. Options left out keep their last value."""
    from ..device import install
    from ..device.ports import Port
    from ..output import display
    from ..settings import forecaster_options

    changes = {name: value for name, value in given.items() if value is not None}
    if sensor:
        changes["replay"] = None if sensor == "auto" else sensor
    if any(forecaster.values()):
        changes["forecaster"] = forecaster_options(**forecaster)
    with display.progress("copying") as progress:
        figures = install.flash(
            Port(port), changes, horizon, replace_main, not source, rom, progress
        )
    if as_json:
        display.print_json(figures)
        return
    out, form = display.console(), "bytecode" if figures["precompiled"] else "source"
    place = " in ROMFS" if figures["rom"] else ""
    out.print(f"Copied {figures['copied']} of {figures['files']} files, as {form}{place}")
    for text in figures["notes"]:
        out.print(f"Note: {text}")
    out.print(f"Running on {figures['port']}: {install.describe_board(figures['board'])}")
