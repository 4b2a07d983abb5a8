from pathlib import Path

import click

from .. import options
from ..horizon import Horizon

DEMO_RECORDING = Path(__file__).parents[1] / "data" / "wrist_exercises_s01.csv.gz"


@click.command()
@options.horizon("0.5s")
@options.runtime
@options.plot("the forecasts", default="modecast-demo.png")
@click.option(
    "--recording",
    "copy",
    type=options.OUTPUT_FILE,
    help="Also save the recording here, as .csv or .csv.gz, to try the other commands on.",
)
@options.as_json
def demo(horizon: Horizon, runtime: str, plot: Path, copy: Path | None, as_json: bool) -> None:
    """Forecast a real recording: a smartwatch during seven shoulder exercises."""
    import gzip

    from ..errors import MissingExtraError
    from ..output.display import note, note_saved, progress
    from ..output.files import check_outputs, replacing
    from ..recording import Recording
    from ..simulation.picture import save_forecast_picture
    from ..simulation.stream import Simulation
    from ..simulation.tables import show_summary

    check_outputs([plot, copy], [DEMO_RECORDING])
    if copy:
        packed = DEMO_RECORDING.read_bytes()
        with replacing(copy) as draft:
            draft.write_bytes(packed if copy.suffix.lower() == ".gz" else gzip.decompress(packed))
        note_saved(copy)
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
