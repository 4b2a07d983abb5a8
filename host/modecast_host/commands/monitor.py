import click

from .. import options


@click.command()
@options.port
@click.option("--events", is_flag=True, help="Only changes of regime, novelty and gaps.")
@click.option("--seconds", type=options.Number(0), help="Stop after this long, not at Ctrl-C.")
@options.as_json
def monitor(port: str | None, events: bool, seconds: float | None, as_json: bool) -> None:
    """Watch a board's signal, regime, forecasts and load, live."""
    from ..device.dashboard import watch, watch_events
    from ..device.ports import Port

    (watch_events if events else watch)(Port(port), seconds, as_json)
