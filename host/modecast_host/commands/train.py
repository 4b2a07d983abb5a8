from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@options.recordings
@options.horizon()
@options.model_out
@click.option(
    "--steps",
    type=click.IntRange(1, 1_000_000),
    help="The most gradient steps.  [default: 500, or 200 for series with seasons]",
)
@options.seed
@options.reading
@options.as_json
def train(
    paths: tuple[Path, ...],
    horizon: Horizon,
    out: Path,
    steps: int | None,
    seed: int,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Train a deep state-space model on many recordings, as one more expert.

    If it is interrupted, run the same command again: it carries on from OUT.checkpoint.
    """
    from ..output.display import note, note_saved, progress
    from ..output.files import check_outputs
    from ..recording import find_recordings
    from ..training import corpus, outcome, trainer

    trainer.require_extra()
    files = find_recordings(paths)
    checkpoint = out.with_name(out.name + ".checkpoint")
    check_outputs([out, checkpoint], files)
    training, held_out = corpus.hold_out(corpus.read_series(files, horizon, reading), seed)
    try:
        trained = trainer.train_model(training, held_out, steps, seed, checkpoint, progress)
    except KeyboardInterrupt:
        if checkpoint.exists():
            note(f"The same command carries on from {checkpoint}")
        raise
    with progress("judging") as advance:
        figures = outcome.summarise(trained, training, held_out, advance)
    trained.model.write(out)
    checkpoint.unlink(missing_ok=True)
    outcome.show(figures, as_json)
    note_saved(out)
