"""Arguments and options that mean the same in every command."""

import functools
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .horizon import Horizon

Decorator = Callable[[Any], Any]

_BYTES = {"": 1, "k": 1000, "ki": 1024, "m": 1000**2, "mi": 1024**2}


class Number(click.FloatRange):
    """click's own range lets NaN and infinity through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not math.isfinite(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a finite number.", param, ctx)
        return number


def _bytes(text: str) -> int:
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?((?:[km]i?)?)b?", text.strip().lower())
    if not match or (size := round(float(match[1]) * _BYTES[match[2]])) < 1:
        raise ValueError(f"{text!r} is not a size in bytes, such as 16000 or 16kB")
    return size


INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
RECORDING = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
HORIZON = click.types.FuncParamType(Horizon.parse)
ANY_SPAN = click.types.FuncParamType(Horizon.parse_any)
HERTZ = Number(0, min_open=True)


def _picture(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter(f"{path}: name the picture .png, .svg or .pdf")
    return path


def span(name: str, help: str, type: click.ParamType = HORIZON, **more: Any) -> Decorator:
    """An option whose value is a length of time."""
    return click.option(name, type=type, metavar="TIME|SAMPLES", help=help, **more)


def horizon(default: str | None = None) -> Decorator:
    presence: dict[str, Any] = {"default": default} if default else {"required": True}
    help = "How far ahead to forecast: 0.5s, 500ms, or 25 samples."
    return span("--horizon", help, show_default=True, **presence)


def rate(default: float | None = None) -> Decorator:
    source = "." if default else ", in place of the recording's own."
    return click.option(
        "--rate",
        type=HERTZ,
        default=default,
        show_default=True,
        metavar="HZ",
        help=f"Samples per second{source}",
    )


def out(help: str, **more: Any) -> Decorator:
    return click.option("--out", type=OUTPUT_FILE, show_default=True, help=help, **more)


def plot(what: str, default: str | None = None) -> Decorator:
    help = f"Draw {what}: .png, .svg or .pdf."
    return click.option(
        "--plot", type=OUTPUT_FILE, default=default, show_default=True, callback=_picture, help=help
    )


def labels(use: str) -> Decorator:
    return click.option("--labels", metavar="COLUMN", help=f"The column of labels {use}.")


def _gathered(key: str, **decorators: Decorator) -> Decorator:
    """Adds several options, whose values reach the command as one dict, named `key`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathering(**named: Any) -> Any:
            given = {name: named.pop(name) for name in decorators}
            return command(**named, **{key: given})

        for decorator in reversed(decorators.values()):
            decorator(gathering)
        return gathering

    return decorate


# One that is missing is reported when it is read, so that it does not cost the others' results.
recordings = click.argument(
    "paths",
    metavar="FILE|DIR...",
    nargs=-1,
    required=True,
    type=click.Path(allow_dash=True, readable=False, path_type=Path),
)
optional_horizon = span(
    "--horizon", "How far ahead to forecast.  [default: a model's or a log's own, or 0.5s]"
)
model_out = out("The model file to write.", required=True)
runtime = click.option(
    "--runtime",
    type=click.Choice(["numpy", "micropython"]),
    default="numpy",
    show_default=True,
    help="micropython runs the same core files in WebAssembly with ulab; it needs Node.",
)
memory = click.option(
    "--memory",
    type=_bytes,
    metavar="BYTES",
    help="The most heap that the state may take on a board: 16000, or 16kB.",
)
model = click.option("--model", type=INPUT_FILE, help="Start from this model.")
seed = click.option(
    "--seed",
    type=click.IntRange(0, 2**31),
    default=0,
    show_default=True,
    metavar="N",
    help="Of the random choices.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
port = click.option(
    "--port",
    "-p",
    envvar="MODECAST_PORT",
    show_envvar=True,
    metavar="PORT",
    help="The board's serial port. With one board plugged in, it is found.",
)

# For `Recording(file, **reading)`.
reading = _gathered(
    "reading",
    rate=rate(),
    time=click.option(
        "--time", metavar="COLUMN", help="The time column, by name or number; 'none' ignores time."
    ),
    columns=click.option(
        "--columns",
        metavar="A,B,...",
        help="The channels, by name, number (from 1) or pattern such as 'Gyro*'.",
    ),
    dates=click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first"]),
        help="How to read 01/02/2024, where the file does not show it.",
    ),
    rows=click.option(
        "--rows", type=click.IntRange(2), metavar="N", help="Use only a recording's first N rows."
    ),
)
# For `forecaster_options(**forecaster)` and `Setup.read(model, **forecaster)`.
forecaster = _gathered(
    "forecaster",
    settings=click.option(
        "--settings", type=INPUT_FILE, help="A settings file from `modecast tune`."
    ),
    experts=click.option(
        "--experts",
        type=click.Choice(["all", "dmd"]),
        help="dmd leaves out the analogs.  [default: all]",
    ),
    memory=memory,
)
# For `start_workers(**workers)`.
workers = _gathered(
    "workers",
    jobs=click.option(
        "--jobs",
        "-j",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Processes to use.  [default: one per core]",
    ),
    scheduler=click.option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."
    ),
)
