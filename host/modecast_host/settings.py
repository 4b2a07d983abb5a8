"""A settings file: the forecaster's options as JSON, which `modecast tune` writes."""

import json
from pathlib import Path
from typing import Any

from .errors import ModecastError

FORMAT_VERSION = 1
OPTIONS = ("memory", "experts")


def forecaster_options(path: Path | None, **overrides: Any) -> dict[str, Any]:
    """Keyword arguments for `Forecaster`: the file's, under the overrides that are not None."""
    options = _read(path) if path else {}
    return options | {name: value for name, value in overrides.items() if value is not None}


def _read(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
        version, options = document["modecast_settings"], dict(document["forecaster"])
    except (ValueError, KeyError, TypeError) as error:
        raise ModecastError(f"{path} is not a settings file from `modecast tune`") from error
    if version != FORMAT_VERSION:
        raise ModecastError(f"{path} has format version {version}; upgrade modecast to read it")
    if unknown := sorted(set(options) - set(OPTIONS)):
        raise ModecastError(f"{path} has an unknown setting: {unknown[0]}")
    return options
