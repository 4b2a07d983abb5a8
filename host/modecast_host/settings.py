"""The forecaster's settings: their check, and the JSON file of them that `tune` writes."""

import json
import reprlib
from json import JSONDecodeError
from pathlib import Path
from typing import Any

from modecast.plan import EXPERTS, Plan

from .errors import ModecastError
from .output.files import replacing

FORMAT_VERSION = 1
_MAX_BYTES = 1_000_000
_MAX_MEMORY = 2**40


def forecaster_options(settings: Path | None = None, **overrides: Any) -> dict[str, Any]:
    """Keyword arguments for `Forecaster`: the file's, under the overrides that are not None."""
    options = _read(settings) if settings else {}
    return options | {name: value for name, value in overrides.items() if value is not None}


def checked_plan(settings: dict[str, Any]) -> Plan:
    try:
        return Plan(**{key: value for key, value in settings.items() if key != "model"})
    except ValueError as error:
        raise ModecastError(str(error)) from error


def as_flags(options: dict[str, Any]) -> str:
    return " ".join(f"--{name} {value}" for name, value in options.items())


def write_settings(path: Path, options: dict[str, Any], tuned_for: dict[str, Any]) -> None:
    """`tuned_for` is a note for whoever opens the file; nothing reads it."""
    document = {"modecast_settings": FORMAT_VERSION, "forecaster": options, "tuned_for": tuned_for}
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            document = json.loads(file.read(_MAX_BYTES))
        version = document["modecast_settings"]
        options = dict(document["forecaster"]) if version == FORMAT_VERSION else {}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        where = f" (line {error.lineno}: {error.msg})" if isinstance(error, JSONDecodeError) else ""
        raise ModecastError(f"{path} is not a settings file from `modecast tune`{where}") from error
    if version != FORMAT_VERSION:
        raise ModecastError(
            f"{path} has format version {reprlib.repr(version)}, not {FORMAT_VERSION}; "
            "if a newer modecast wrote it, upgrade"
        )
    given = {name: value for name, value in options.items() if value is not None}
    return {name: _checked(path, name, value) for name, value in given.items()}


def _checked(path: Path, name: str, value: Any) -> Any:
    if name == "memory":
        if type(value) in (int, float) and 0 < value <= _MAX_MEMORY and value % 1 == 0:
            return int(value)
        raise ModecastError(
            f"{path}: memory cannot be {reprlib.repr(value)}; it is a whole number of bytes"
        )
    if name == "experts":
        if value in EXPERTS:
            return value
        raise ModecastError(
            f"{path}: experts cannot be {reprlib.repr(value)}; it is one of {EXPERTS}"
        )
    raise ModecastError(f"{path} has an unknown setting: {reprlib.repr(name)}")
