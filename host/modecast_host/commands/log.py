from pathlib import Path

import click

from .. import options


@click.command()
@options.port
@options.out("A new .csv or .mcap file.", required=True)
@click.option("--samples", type=click.IntRange(1), help="Stop after this many, not at Ctrl-C.")
@click.option(
    "--restart",
    is_flag=True,
    help="Start from the board's stored model, as `simulate` would. Unsaved learning is lost.",
)
@options.as_json
def log(port: str | None, out: Path, samples: int | None, restart: bool, as_json: bool) -> None:
    """Record a board's samples, forecasts, regimes, novelty and gaps."""
    from ..device.ports import Port
    from ..device.recorder import describe_losses, record
    from ..output import display

    figures = record(Port(port), out, samples, restart)
    if as_json:
        display.print_json(figures)
    else:
        losses = describe_losses(figures["lost"])
        display.console().print(f"Logged {figures['samples']:,} samples to {out}; {losses}")
