from pathlib import Path

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@options.horizon()
@click.option("--out", type=options.OUTPUT_FILE, help="Write every forecast to this CSV file.")
@options.rate()
@options.runtime
@options.model
@options.settings
@options.experts
@options.memory
@options.as_json
def simulate(
    file: Path,
    horizon: Horizon,
    out: Path | None,
    rate: float | None,
    runtime: str,
    model: Path | None,
    settings: Path | None,
    experts: str | None,
    memory: int | None,
    as_json: bool,
) -> None:
    """Replay a recording through the forecaster, and score it."""
    from contextlib import ExitStack

    from ..display import progress, show_summary
    from ..files import refuse_to_overwrite_input
    from ..forecast_file import forecast_writer
    from ..recording import Recording
    from ..settings import forecaster_options
    from ..simulation import Simulation

    if out:
        refuse_to_overwrite_input(out, *filter(None, (model, settings)))
    recording = Recording(file, rate)
    chosen = forecaster_options(settings, experts=experts, memory=memory)
    simulation = Simulation(recording, horizon, runtime=runtime, model=model, **chosen)
    with ExitStack() as stack:
        write = stack.enter_context(forecast_writer(out, recording)) if out else None
        advance = stack.enter_context(progress(file.name))
        for chunk, forecasts in simulation.run():
            if write:
                write(chunk, forecasts)
            advance(chunk.progress)
    show_summary(simulation.summary(), as_json)
