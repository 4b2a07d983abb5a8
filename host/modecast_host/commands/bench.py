import click

from .. import options
from ..horizon import Horizon


@click.command()
@options.runtime
@click.option("--port", "-p", metavar="PORT", help="Measure the board on this serial port.")
@click.option("--channels", type=click.IntRange(1), default=6, show_default=True)
@options.rate(50.0)
@options.horizon("0.5s")
@click.option(
    "--samples",
    type=click.IntRange(48, 1_000_000),
    help="How many to time.  [default: 1200, or 240 on a board]",
)
@options.as_json
def bench(
    runtime: str,
    port: str | None,
    channels: int,
    rate: float,
    horizon: Horizon,
    samples: int | None,
    as_json: bool,
) -> None:
    """Measure cost and memory per sample, beside RLS and textbook DMD."""
    from ..benchmark import run_benchmark, run_on_board, show_benchmark
    from ..numerics.threads import one_thread

    settings = {"channels": channels, "horizon": horizon.samples(rate), "rate": rate}
    if not port:
        figures = one_thread(run_benchmark)(runtime, settings, samples or 1200)
    elif runtime == "numpy":
        figures = run_on_board(port, settings, samples or 240)
    else:
        raise click.UsageError("give --runtime or --port, not both")
    show_benchmark(figures, as_json)
