"""The recordings that files and folders stand for."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import ModecastError

_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".mcap")


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """Each file once, with a folder standing for the recordings anywhere below it."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = _recordings_below(path) if path.is_dir() else [path]
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _recordings_below(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in _SUFFIXES
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise ModecastError(f"{folder} holds no recordings ({', '.join(_SUFFIXES)})")
    return files
