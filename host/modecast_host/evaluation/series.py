"""A whole recording in memory."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModecastError
from ..recording import Chunk, Recording
from ..scoring import channel_weights

# Rows times channels: 1.6 GB, or three days of six channels at 100 Hz.
MAX_VALUES = 200_000_000
_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".mcap")


@dataclass(frozen=True)
class Series:
    """`values` has a row per sample, with NaN for missing. With no `rate`, `t` counts samples.

    `filled` is True for a row that is not in the file, but stands for a gap in time.
    """

    name: str
    channels: list[str]
    rate: float | None
    t: np.ndarray
    values: np.ndarray
    labels: np.ndarray | None = None
    filled: np.ndarray | None = None

    @property
    def input_rows(self) -> int:
        return len(self.t) - (0 if self.filled is None else int(self.filled.sum()))

    def __getitem__(self, rows: slice) -> "Series":
        labels, filled = (
            None if each is None else each[rows] for each in (self.labels, self.filled)
        )
        return replace(self, t=self.t[rows], values=self.values[rows], labels=labels, filled=filled)

    def weights(self) -> np.ndarray:
        """What puts each channel's errors in its standard deviations."""
        weights = channel_weights(self.values)
        if not weights.any():
            raise ModecastError(f"{self.name}: no channel varies, so there is nothing to score")
        return weights

    def require_rows(self, needed: int) -> None:
        if len(self.t) < needed:
            raise ModecastError(
                f"{self.name}: it is too short to score this far ahead after the warm-up, "
                f"with {len(self.t):,} rows where {needed:,} are needed"
            )


def read_series(path: Path, rows: int | None = None, **reading: Any) -> Series:
    """The first `rows` rows, or all. `reading` is for `Recording`."""
    recording = Recording(path, **reading)
    name = recording.name if str(path) == "-" else str(path)
    chunks, count = [], 0
    for chunk in recording.chunks():
        # Equal labels share one string.
        chunks.append(replace(chunk, labels=chunk.labels and list(map(sys.intern, chunk.labels))))
        count += len(chunk)
        if rows and count >= rows:
            break
        if count * len(recording.channels) > MAX_VALUES:
            raise ModecastError(f"{name}: the limit is {MAX_VALUES:,} values; give --rows")
    whole = Chunk.join(chunks)[:rows]
    labels = np.array(whole.labels, dtype=object) if whole.labels else None
    return Series(
        name, recording.channels, recording.rate, whole.t, whole.values, labels, whole.filled
    )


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
