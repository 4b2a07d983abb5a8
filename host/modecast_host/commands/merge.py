from pathlib import Path

import click

from .. import options


@click.command()
@click.argument("models", nargs=-1, required=True, type=options.INPUT_FILE)
@options.model_out
@click.option(
    "--step",
    type=options.Number(0, 2, min_open=True, max_open=True),
    help="The LMS step size.  [default: 0.02]",
)
@options.plot("each regime's response beside its teachers'")
@options.memory
@options.as_json
def merge(
    models: tuple[Path, ...],
    out: Path,
    step: float | None,
    plot: Path | None,
    memory: int | None,
    as_json: bool,
) -> None:
    """Pool models from many boards into one, with no raw data."""
    from ..models.files import ModelFile
    from ..models.merging import DEFAULT_STEP, merge_models
    from ..models.picture import save_merge_picture
    from ..models.tables import show_merge
    from ..output.display import note_saved
    from ..output.files import check_outputs

    check_outputs([out, plot], models)
    sources = [ModelFile.read(path) for path in models]
    merged = merge_models(sources, DEFAULT_STEP if step is None else step, memory)
    if plot:
        save_merge_picture(plot, merged)
    merged.model.write(out)
    show_merge(merged.summary(), as_json)
    note_saved(out, plot)
