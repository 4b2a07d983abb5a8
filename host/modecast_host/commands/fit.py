from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.RECORDING)
@options.horizon()
@click.option("--out", type=options.OUTPUT_FILE, required=True, help="The model file to write.")
@click.option("--labels", metavar="COLUMN", help="Name the regimes after this column.")
@click.option("--resample", type=options.hertz, metavar="HZ", help="Fit for a board at this rate.")
@click.option("--rename", metavar="A,B,...", help="The board's names for the channels, in order.")
@options.reading
@options.settings
@options.as_json
def fit(
    files: tuple[Path, ...],
    horizon: Horizon,
    out: Path,
    labels: str | None,
    resample: float | None,
    rename: str | None,
    reading: dict[str, Any],
    settings: Path | None,
    as_json: bool,
) -> None:
    """Make a model from recordings, to start a board or a simulation from."""
    from ..errors import ModecastError
    from ..models.fitting import fit_model
    from ..models.tables import show_model
    from ..models.takes import read_takes
    from ..output.display import note, progress
    from ..output.files import refuse_to_overwrite_input
    from ..recording import Recording
    from ..settings import checked_plan, forecaster_options

    refuse_to_overwrite_input(out, *files)
    recordings = [Recording(file, **reading, labels=labels) for file in files]
    channels, model_rate = recordings[0].channels, resample or recordings[0].rate
    if rename:
        names = [name.strip() for name in rename.split(",")]
        if len(set(names) - {""}) != len(channels) or len(names) != len(channels):
            raise ModecastError(f"--rename needs a name for each of {', '.join(channels)}")
        channels = names
    shape = {"channels": len(channels), "horizon": horizon.samples(model_rate)}
    plan = checked_plan(shape | {"rate": model_rate or 1} | forecaster_options(settings))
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
    note(f"Saved {out}")
