from pathlib import Path
from typing import Any

import click

from .. import options
from ..horizon import Horizon


@click.command()
@click.argument(
    "paths",
    nargs=-1,
    required=True,
    metavar="FILE|DIR...",
    type=click.Path(exists=True, path_type=Path),
)
@options.horizon()
@click.option("--out", type=options.OUTPUT_FILE, required=True, help="The model file to write.")
@click.option(
    "--steps",
    type=click.IntRange(1, 1_000_000),
    help="The most gradient steps.  [default: 1000, or 200 for series with seasons]",
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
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
    from ..errors import ModecastError
    from ..output.display import note, progress
    from ..output.files import refuse_to_overwrite_input
    from ..recording import find_recordings
    from ..training import corpus, outcome, trainer

    trainer.require_extra()
    files = find_recordings(paths)
    checkpoint = out.with_name(out.name + ".checkpoint")
    for path in (out, checkpoint):
        refuse_to_overwrite_input(path, *files)
    if not out.resolve().parent.is_dir():
        raise ModecastError(f"cannot write {out}: there is no folder {out.parent}")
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
    note(f"Saved {out}")
