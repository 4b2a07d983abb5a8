"""Two model files. A new model goes to the one not in use, so a power cut spares the other."""

import os
import struct
from binascii import crc32

from modecast import model

from . import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, BinaryIO

    from .app import App

PATHS = ("modecast.slot0", "modecast.slot1")
_MAGIC = b"MCS1"
_HEADER_SIZE = 12


def load(app: "App") -> None:
    """Load the newest model that is whole and fits, if there is one."""
    app.slot = app.model = app.refusal = None
    for generation, slot in sorted(_generations(), reverse=True):
        if generation:
            try:
                _use(app, slot, True)
                return
            except (ValueError, OSError) as error:
                refusal = f"a stored model is not in use: {error}"
                if refusal != app.refusal:
                    say(refusal)
                app.refusal = refusal


def save(app: "App") -> None:
    """Store what the forecaster has learnt."""
    _store(app, lambda file: model.save(app.forecaster, file, app.source.channels), False)


def install(app: "App", source: "BinaryIO") -> None:
    """Store the model in `source`, and forecast with it."""
    model.check_fit(model.check(source), app.source.channels, app.source.rate)
    source.seek(0)

    def copy(file: "BinaryIO") -> None:
        while data := source.read(256):
            file.write(data)

    _store(app, copy, True)


def _store(app: "App", write: "Callable[[BinaryIO], Any]", adopt: bool) -> None:
    generations = _generations()
    slot = min(generations)[1] if app.slot is None else 1 - app.slot
    try:
        with open(PATHS[slot], "wb") as file:
            file.write(_header(max(generations)[0] + 1))
            write(file)
        _use(app, slot, adopt)
        app.refusal = None
    except Exception:
        remove(PATHS[slot])
        raise


def _use(app: "App", slot: int, adopt: bool) -> None:
    with open(PATHS[slot], "rb") as file:
        file.seek(_HEADER_SIZE)
        header = model.check(file)
        if adopt:
            file.seek(_HEADER_SIZE)
            model.load(app.forecaster, file, app.source.channels)
    app.slot, app.model = slot, header["checksum"]


def remove(path: str) -> None:
    try:
        os.remove(path)
    except OSError:
        pass


def _header(generation: int) -> bytes:
    start = _MAGIC + struct.pack("<I", generation)
    return start + struct.pack("<I", crc32(start))


def _generations() -> "list[tuple[int, int]]":
    """Each slot's generation, 0 if it has none, and its number."""
    found = []
    for slot, path in enumerate(PATHS):
        try:
            with open(path, "rb") as file:
                header = file.read(_HEADER_SIZE)
        except OSError:
            header = b""
        generation = int.from_bytes(header[4:8], "little")
        found.append((generation if header == _header(generation) else 0, slot))
    return found
