"""Tables of values with a column for each channel, and runs within them."""

from collections.abc import Sequence

import numpy as np

from ..errors import ModecastError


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


def runs(marked: np.ndarray) -> np.ndarray:
    """The start and stop of each run of True."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
