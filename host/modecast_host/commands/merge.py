from pathlib import Path

import click

from .. import options


@click.command()
@click.argument("models", nargs=-1, required=True, type=options.INPUT_FILE)
@click.option("--out", type=options.OUTPUT_FILE, required=True, help="The model file to write.")
@click.option("--step", type=float, help="LMS step size, between 0 and 2.  [default: 0.02]")
@click.option(
    "--plot", type=options.OUTPUT_FILE, help="Draw each regime's response beside its teachers'."
)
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
    from ..output.display import note
    from ..output.files import refuse_to_overwrite_input

    for output in filter(None, (out, plot)):
        refuse_to_overwrite_input(output, *models)
    sources = [ModelFile.read(path) for path in models]
    merged = merge_models(sources, DEFAULT_STEP if step is None else step, memory)
    if plot:
        save_merge_picture(plot, merged)
    merged.model.write(out)
    show_merge(merged.summary(), as_json)
    note(f"Saved {out}")
