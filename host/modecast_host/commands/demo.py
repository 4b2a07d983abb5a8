from pathlib import Path

import click

from .. import options
from ..horizon import Horizon

DEMO_RECORDING = Path(__file__).parents[1] / "data" / "wrist_exercises_s01.csv.gz"


@click.command()
@options.horizon("0.5s")
@options.runtime
@options.plot("the forecasts", default="modecast-demo.png")
@options.as_json
def demo(horizon: Horizon, runtime: str, plot: Path, as_json: bool) -> None:
    """Forecast a real recording: a smartwatch during seven shoulder exercises."""
    from ..errors import MissingExtraError
    from ..output.display import note, note_saved, progress
    from ..output.files import check_outputs
    from ..recording import Recording
    from ..simulation.picture import save_forecast_picture
    from ..simulation.stream import Simulation
    from ..simulation.tables import show_summary

    check_outputs([plot])
    simulation = Simulation(Recording(DEMO_RECORDING), horizon, runtime=runtime)
    pieces = []
    with progress(DEMO_RECORDING.name) as advance:
        for chunk, forecasts in simulation.run():
            pieces.append((chunk, forecasts))
            advance(chunk.progress)
    summary = simulation.summary() | {"file": DEMO_RECORDING.name}
    show_summary(summary, as_json)
    try:
        save_forecast_picture(plot, pieces, summary)
    except MissingExtraError as error:
        note(f"No picture: {error}")
    else:
        note_saved(plot)
