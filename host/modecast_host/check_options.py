"""Options that `evaluate`, `tune` and `report` share."""

from collections.abc import Callable
from typing import Any

import click

from . import options

_jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes to use; the default is one per core.",
)
_scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."
)
horizon = click.option(
    "--horizon",
    type=options.HORIZON,
    metavar="TIME|SAMPLES",
    help="How far ahead to forecast. The default is 0.5s, or 5 samples with no rate.",
)
labels = click.option(
    "--labels", metavar="COLUMN", help="The column of labels to compare the regimes with."
)
rows = click.option(
    "--rows", type=click.IntRange(2), metavar="N", help="Use only the first N rows of a recording."
)


def workers(command: Callable[..., Any]) -> Callable[..., Any]:
    return _jobs(_scheduler(command))
