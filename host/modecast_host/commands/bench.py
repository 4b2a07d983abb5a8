import click

from .. import options
from ..horizon import Horizon


@click.command()
@options.runtime
@click.option("--channels", type=int, default=6, show_default=True)
@options.rate(50.0)
@options.horizon("0.5s")
@click.option(
    "--samples",
    type=click.IntRange(48, 1_000_000),
    default=1200,
    show_default=True,
    help="How many to time.",
)
@options.as_json
def bench(
    runtime: str, channels: int, rate: float, horizon: Horizon, samples: int, as_json: bool
) -> None:
    """Measure cost and memory per sample, beside RLS and textbook DMD."""
    from ..benchmark import run_benchmark
    from ..display import show_benchmark

    settings = {"channels": channels, "horizon": horizon.samples(rate), "rate": rate}
    show_benchmark(run_benchmark(runtime, settings, samples), as_json)
