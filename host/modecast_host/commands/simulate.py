from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("file", type=options.RECORDING)
@options.horizon()
@click.option("--out", type=options.OUTPUT_FILE, help="Write every forecast to this CSV file.")
@options.reading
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
    reading: dict[str, Any],
    runtime: str,
    model: Path | None,
    settings: Path | None,
    experts: str | None,
    memory: int | None,
    as_json: bool,
) -> None:
    """Replay a recording through the forecaster, and score it."""
    from contextlib import ExitStack

    from ..output.display import progress
    from ..output.files import refuse_to_overwrite_input
    from ..recording import Recording
    from ..settings import forecaster_options
    from ..simulation.forecast_file import forecast_writer
    from ..simulation.stream import Simulation
    from ..simulation.tables import show_summary

    if out:
        refuse_to_overwrite_input(out, *filter(None, (model, settings)))
    recording = Recording(file, **reading)
    chosen = forecaster_options(settings, experts=experts, memory=memory)
    simulation = Simulation(recording, horizon, runtime=runtime, model=model, **chosen)
    with ExitStack() as stack:
        write = stack.enter_context(forecast_writer(out, recording, bool(model))) if out else None
        advance = stack.enter_context(progress(recording.name))
        for chunk, forecasts in simulation.run():
            if write:
                write(chunk, forecasts)
            advance(chunk.progress)
    show_summary(simulation.summary(), as_json)
