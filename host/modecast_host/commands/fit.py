from pathlib import Path
from typing import Any

import click

from .. import options
from ..errors import ModecastError
from ..horizon import Horizon


def _one_each(option: str, text: str | None, things: list[str]) -> list[str]:
    if text is None:
        return []
    names = [name.strip() for name in text.split(",")]
    if len(names) != len(things) or not all(names):
        raise ModecastError(f"{option} needs a name for each of {', '.join(things)}")
    return names


@click.command()
@options.recordings
@options.optional_horizon
@options.model_out
@options.labels("to name the regimes after")
@click.option("--names", metavar="A,B,...", help="In place of labels: the motion in each file.")
@click.option("--resample", type=options.HERTZ, metavar="HZ", help="Fit for a board at this rate.")
@click.option("--rename", metavar="A,B,...", help="The board's names for the channels, in order.")
@options.reading
@options.forecaster
@options.as_json
def fit(
    paths: tuple[Path, ...],
    horizon: Horizon | None,
    out: Path,
    labels: str | None,
    names: str | None,
    resample: float | None,
    rename: str | None,
    reading: dict[str, Any],
    forecaster: dict[str, Any],
    as_json: bool,
) -> None:
    """Make a model from recordings, to start a board or a simulation from."""
    from ..models.fitting import fit_model
    from ..models.tables import show_model
    from ..models.takes import read_takes
    from ..output.display import note, note_saved, progress
    from ..output.files import check_outputs
    from ..recording import Recording, find_recordings
    from ..settings import checked_plan
    from ..simulation.setup import Setup

    if labels and names:
        raise click.UsageError("give --labels or --names, not both")
    files = find_recordings(paths)
    check_outputs([out], [*files, forecaster["settings"]])
    recordings = [Recording(file, **reading, labels=labels) for file in files]
    channels, model_rate = recordings[0].channels, resample or recordings[0].rate
    channels = _one_each("--rename", rename, channels) or channels
    if len(set(channels)) < len(channels):
        raise ModecastError("--rename needs a different name for each channel")
    setup = Setup.read(None, **forecaster)
    horizon = horizon or setup.horizon(model_rate, recordings[0].logged_horizon)
    plan = checked_plan(setup.settings_for(channels, model_rate, horizon))
    takes = read_takes(recordings, resample, named=bool(labels))
    if motions := _one_each("--names", names, [str(file) for file in files]):
        takes = [take.named(motion) for take, motion in zip(takes, motions, strict=True)]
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
