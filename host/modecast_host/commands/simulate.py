from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("file", type=options.RECORDING)
@options.optional_horizon
@options.out("Write every forecast to this CSV file.")
@options.reading
@options.runtime
@options.model
@options.forecaster
@options.as_json
def simulate(
    file: Path,
    horizon: Horizon | None,
    out: Path | None,
    reading: dict[str, Any],
    runtime: str,
    model: Path | None,
    forecaster: dict[str, Any],
    as_json: bool,
) -> None:
    """Replay a recording through the forecaster, and score it."""
    from contextlib import ExitStack

    from ..output.display import note_saved, progress
    from ..output.files import check_outputs
    from ..recording import Recording
    from ..simulation.forecast_file import forecast_writer
    from ..simulation.setup import Setup
    from ..simulation.stream import Simulation
    from ..simulation.tables import show_summary

    check_outputs([out], [file, model, forecaster["settings"]])
    recording = Recording(file, **reading)
    simulation = Simulation(recording, horizon, runtime, Setup.read(model, **forecaster))
    with ExitStack() as stack:
        write = stack.enter_context(forecast_writer(out, recording, bool(model))) if out else None
        advance = stack.enter_context(progress(recording.name))
        for chunk, forecasts in simulation.run():
            if write:
                write(chunk, forecasts)
            advance(chunk.progress)
    show_summary(simulation.summary(), as_json)
    note_saved(out)
