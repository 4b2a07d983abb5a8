"""A settings file: the forecaster's options as JSON, which `modecast tune` writes."""

import json
from pathlib import Path
from typing import Any

from .errors import ModecastError
from .files import replacing

FORMAT_VERSION = 1
_OPTION_TYPES = {"memory": int, "experts": str}
_MAX_BYTES = 1_000_000


def forecaster_options(path: Path | None, **overrides: Any) -> dict[str, Any]:
    """Keyword arguments for `Forecaster`: the file's, under the overrides that are not None."""
    options = _read(path) if path else {}
    return options | {name: value for name, value in overrides.items() if value is not None}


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
        raise ModecastError(f"{path} is not a settings file from `modecast tune`") from error
    if version != FORMAT_VERSION:
        raise ModecastError(f"{path} has format version {version!r}; upgrade modecast to read it")
    for name, value in options.items():
        if name not in _OPTION_TYPES:
            raise ModecastError(f"{path} has an unknown setting: {name!r}")
        if value is not None and type(value) is not _OPTION_TYPES[name]:
            raise ModecastError(f"{path}: {name} cannot be {value!r}")
    return options
