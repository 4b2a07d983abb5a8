from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@options.recordings
@options.horizon()
@options.model_out
@options.labels("to name the regimes after")
@click.option("--resample", type=options.HERTZ, metavar="HZ", help="Fit for a board at this rate.")
@click.option("--rename", metavar="A,B,...", help="The board's names for the channels, in order.")
@options.reading
@options.forecaster
@options.as_json
def fit(
    paths: tuple[Path, ...],
    horizon: Horizon,
    out: Path,
    labels: str | None,
    resample: float | None,
    rename: str | None,
    reading: dict[str, Any],
    forecaster: dict[str, Any],
    as_json: bool,
) -> None:
    """Make a model from recordings, to start a board or a simulation from."""
    from ..errors import ModecastError
    from ..models.fitting import fit_model
    from ..models.tables import show_model
    from ..models.takes import read_takes
    from ..output.display import note, note_saved, progress
    from ..output.files import check_outputs
    from ..recording import Recording, find_recordings
    from ..settings import checked_plan, forecaster_options

    files = find_recordings(paths)
    check_outputs([out], [*files, forecaster["settings"]])
    recordings = [Recording(file, **reading, labels=labels) for file in files]
    channels, model_rate = recordings[0].channels, resample or recordings[0].rate
    if rename:
        names = [name.strip() for name in rename.split(",")]
        if len(set(names) - {""}) != len(channels) or len(names) != len(channels):
            raise ModecastError(f"--rename needs a name for each of {', '.join(channels)}")
        channels = names
    shape = {"channels": len(channels), "horizon": horizon.samples(model_rate)}
    plan = checked_plan(shape | {"rate": model_rate or 1} | forecaster_options(**forecaster))
    takes = read_takes(recordings, resample, named=bool(labels))
    with progress("fitting") as advance:
        model, brief = fit_model(takes, channels, plan, advance)
    model.write(out)
    show_model(model.summary(), as_json)
    if brief:
        note(f"Too brief to be regimes: {', '.join(brief)}")
    if len(model.header["names"]) > plan.regimes:
        note(
            f"Its names need more memory than these settings give: their bank holds {plan.regimes}"
        )
    note_saved(out)
