"""Evenly spaced rows, with rows of missing values standing in for gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

CHUNK_ROWS = 4096


@dataclass
class Chunk:
    """Consecutive rows. `t` is in seconds, and NaN in `values` is missing.

    `progress` is the share of the file read so far. `filled` is True for a row that is not in
    the file, but stands for a gap in time. `stamps` holds the time cells as written, on request.
    """

    t: np.ndarray
    values: np.ndarray
    labels: list[str] | None
    progress: float
    filled: np.ndarray
    stamps: list[str] | None = None

    def __len__(self) -> int:
        return len(self.t)

    def __getitem__(self, rows: slice) -> "Chunk":
        labels, stamps = (text and text[rows] for text in (self.labels, self.stamps))
        return Chunk(
            self.t[rows], self.values[rows], labels, self.progress, self.filled[rows], stamps
        )

    def take(self, rows: np.ndarray) -> "Chunk":
        indexes = rows.tolist()
        labels, stamps = (
            text and [text[i] for i in indexes] for text in (self.labels, self.stamps)
        )
        return Chunk(
            self.t[rows], self.values[rows], labels, self.progress, self.filled[rows], stamps
        )

    @classmethod
    def join(cls, chunks: Sequence["Chunk"]) -> "Chunk":
        return cls(
            np.concatenate([chunk.t for chunk in chunks]),
            np.concatenate([chunk.values for chunk in chunks]),
            [label for chunk in chunks for label in chunk.labels or []] or None,
            chunks[-1].progress,
            np.concatenate([chunk.filled for chunk in chunks]),
            [stamp for chunk in chunks for stamp in chunk.stamps or []] or None,
        )


def with_gaps(rows: Chunk, missing: np.ndarray) -> Iterator[Chunk]:
    """Puts `missing[i]` empty rows after row i. The last row only marks where its gap ends."""
    places = np.concatenate([[0], np.cumsum(missing + 1)])
    for start in range(0, places[-1], CHUNK_ROWS):
        wanted = np.arange(start, min(start + CHUNK_ROWS, places[-1]))
        if places[-1] == len(missing):
            yield rows[start : start + len(wanted)]
            continue
        source = np.searchsorted(places, wanted, side="right") - 1
        chunk = rows.take(source)
        chunk.filled = places[source] != wanted
        chunk.t = np.interp(wanted, places[: len(rows)], rows.t)
        chunk.values[chunk.filled] = np.nan
        if chunk.stamps:
            chunk.stamps = np.where(chunk.filled, "", chunk.stamps).tolist()
        yield chunk
