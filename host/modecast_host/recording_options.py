"""The argument and options of every command that reads a recording."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from . import options

RECORDING = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)

_time = click.option(
    "--time", metavar="COLUMN", help="The time column, by name or number; 'none' ignores time."
)
_columns = click.option(
    "--columns",
    metavar="A,B,...",
    help="The channels, by name, number (from 1) or pattern such as 'Gyro*'.",
)


def recording_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --rate, --time and --columns, passed as `reading` for `Recording(file, **reading)`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **named: Any) -> Any:
        reading = {name: named.pop(name) for name in ("rate", "time", "columns")}
        return command(*arguments, reading=reading, **named)

    return options.rate()(_time(_columns(gathered)))
