"""The board's configuration file. The host checks what it writes with the same code."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PATH = "modecast.json"
VERSION = 1
MIN_AUTOSAVE = 60
MAX_BYTES = 2048

_NUMBER, _PIN, _NONE = (int, float), (int, str), (type(None),)
# Each setting's default, and its types.
_SETTINGS: "dict[str, tuple[Any, tuple[type, ...]]]" = {
    "replay": (None, (str,) + _NONE),
    "i2c": (None, _PIN + _NONE),
    "sda": (None, _PIN + _NONE),
    "scl": (None, _PIN + _NONE),
    "channels": (6, (int,)),
    "rate": (50, _NUMBER),
    "horizon": (25, (int,)),
    "forecaster": ({}, (dict,)),
    "memory": (None, (int,) + _NONE),
    "autosave": (0, _NUMBER),
    "watchdog": (False, (bool,)),
}


def read() -> "dict[str, Any]":
    try:
        with open(PATH, "rb") as file:
            return parse(file.read(MAX_BYTES + 1))
    except OSError:
        return complete({})


def parse(data: bytes) -> "dict[str, Any]":
    if len(data) > MAX_BYTES:
        raise ValueError(f"{PATH} is over {MAX_BYTES} bytes")
    try:
        document = json.loads(data.decode().lstrip("\ufeff"))
    except (ValueError, RuntimeError):  # the second for nesting too deep
        document = None
    if type(document) is not dict or type(document.get("version")) not in _NUMBER:
        raise ValueError(
            f"{PATH} is not UTF-8 JSON with a version number; `modecast flash` writes a new one"
        )
    version = document.pop("version")
    if version != VERSION:
        raise ValueError(f"{PATH} has format version {version}; upgrade modecast to read it")
    return complete(document)


def complete(given: "dict[str, Any]") -> "dict[str, Any]":
    """The settings with defaults for those left out. Raises ValueError for a bad one."""
    settings = {name: setting[0] for name, setting in _SETTINGS.items()}
    for name, value in given.items():
        if name not in settings:
            raise ValueError(f"there is no setting {name!r}")
        if type(value) is float and 0 <= value < 1e9 and value == int(value):
            value = int(value)
        kind = type(value)
        if kind not in _SETTINGS[name][1] or (kind in _NUMBER and not 0 <= value < 1e9):
            raise ValueError(f"{name} cannot be {value!r}")
        settings[name] = value
    if (settings["sda"] is None) != (settings["scl"] is None):
        raise ValueError("give both sda and scl, or neither")
    for name in settings["forecaster"]:
        if name in ("channels", "rate", "horizon"):
            raise ValueError(f"{name} belongs beside forecaster, not inside it")
    if not settings["rate"] > 0:
        raise ValueError("rate must be above 0")
    if settings["autosave"] and not settings["autosave"] >= MIN_AUTOSAVE:
        raise ValueError(f"autosave must be 0, or at least {MIN_AUTOSAVE} s to spare the flash")
    return settings
