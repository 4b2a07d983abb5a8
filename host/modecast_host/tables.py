"""Whole recordings as arrays, for the analyses that cannot stream."""

from collections.abc import Sequence

import numpy as np

from .errors import ModecastError
from .recording import Chunk, Recording


def as_table(
    values: np.ndarray, names: Sequence[str] | None, min_rows: int, max_rows: int
) -> tuple[np.ndarray, list[str]]:
    """A copy with one column per channel, where NaN is all that is not finite; and the names."""
    table = np.array(values, dtype=float)
    if table.ndim not in (1, 2):
        raise ModecastError("give one series, or a table with a column for each channel")
    if len(table) < min_rows:
        raise ModecastError(f"there are {len(table)} rows; it takes at least {min_rows}")
    if len(table) > max_rows:
        raise ModecastError(f"there are more than {max_rows:,} rows, which is the limit")
    table = table.reshape(len(table), -1)
    table[np.isinf(table)] = np.nan
    names = [f"x{index + 1}" for index in range(table.shape[1])] if names is None else list(names)
    if not len(names) == len(set(names)) == table.shape[1]:
        raise ModecastError(f"give a different name to each of the {table.shape[1]} channels")
    return table, names


def read_whole(recording: Recording, max_rows: int, stamps: bool = False) -> Chunk:
    """Stops at the limit, and does not read the rest of a huge file first."""
    chunks, count = [], 0
    for chunk in recording.chunks(stamps):
        chunks.append(chunk)
        if (count := count + len(chunk)) > max_rows:
            raise ModecastError(f"{recording.name}: the limit is {max_rows:,} rows; split it")
    return Chunk.join(chunks)


def runs(marked: np.ndarray) -> np.ndarray:
    """The start and stop of each run of True."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def fast_rate(rate: float | None) -> float | None:
    """The rate, if seconds suit it. Days, years and plain counts are told in samples."""
    return rate if rate and rate > 1 else None
