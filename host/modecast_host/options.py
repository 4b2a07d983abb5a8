"""Options that mean the same in every command."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .horizon import Horizon

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
RECORDING = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
HORIZON = click.types.FuncParamType(Horizon.parse)


def hertz(text: str) -> float:
    rate = float(text)
    if not 0 < rate < math.inf:
        raise ValueError(f"{text} is not a rate above 0")
    return rate


def horizon(default: str | None = None) -> Callable[[Any], Any]:
    presence: dict[str, Any] = {"default": default} if default else {"required": True}
    return click.option(
        "--horizon",
        type=HORIZON,
        metavar="TIME|SAMPLES",
        show_default=True,
        help="How far ahead to forecast: 0.5s, 500ms, or 25 samples.",
        **presence,
    )


def rate(default: float | None = None) -> Callable[[Any], Any]:
    source = "." if default else ", in place of the recording's own."
    return click.option(
        "--rate",
        type=hertz,
        default=default,
        show_default=True,
        metavar="HZ",
        help=f"Samples per second{source}",
    )


runtime = click.option(
    "--runtime",
    type=click.Choice(["numpy", "micropython"]),
    default="numpy",
    show_default=True,
    help="micropython runs the same core files in WebAssembly with ulab; it needs Node.",
)
experts = click.option(
    "--experts",
    type=click.Choice(["all", "dmd"]),
    help="dmd leaves out the analogs.  [default: all]",
)
memory = click.option(
    "--memory", type=int, metavar="BYTES", help="Heap for the state; the default aims at 48,000."
)
settings = click.option("--settings", type=INPUT_FILE, help="A settings file from `modecast tune`.")
model = click.option("--model", type=INPUT_FILE, help="Start from this model.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
port = click.option(
    "--port",
    "-p",
    envvar="MODECAST_PORT",
    show_envvar=True,
    metavar="PORT",
    help="The board's serial port. With one board plugged in, it is found.",
)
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
optional_horizon = click.option(
    "--horizon",
    type=HORIZON,
    metavar="TIME|SAMPLES",
    help="How far ahead to forecast. The default is 0.5s, or 5 samples with no rate.",
)
labels = click.option(
    "--labels", metavar="COLUMN", help="The column of labels to compare the regimes with."
)
rows = click.option(
    "--rows", type=click.IntRange(2), metavar="N", help="Use only the first N rows of a recording."
)
_time = click.option(
    "--time", metavar="COLUMN", help="The time column, by name or number; 'none' ignores time."
)
_columns = click.option(
    "--columns",
    metavar="A,B,...",
    help="The channels, by name, number (from 1) or pattern such as 'Gyro*'.",
)


def reading(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --rate, --time and --columns, passed as `reading` for `Recording(file, **reading)`."""

    @functools.wraps(command)
    def gathered(*arguments: Any, **named: Any) -> Any:
        given = {name: named.pop(name) for name in ("rate", "time", "columns")}
        return command(*arguments, reading=given, **named)

    return rate()(_time(_columns(gathered)))


def workers(command: Callable[..., Any]) -> Callable[..., Any]:
    return _jobs(_scheduler(command))
