"""Change a recording's rate."""

import numpy as np


def resample(values: np.ndarray, rate: float, new_rate: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows at `new_rate`, and for each the index of the nearest old row.

    Going down, each is a mean over its own period, much as a slower sensor's filter would give.
    A new row that rests on a missing value is missing.
    """
    step = rate / new_rate
    places = np.arange(int((len(values) - 1) / step) + 1) * step
    rows, width = np.arange(len(values)), max(1, int(step))
    offsets = np.arange(width) - (width - 1) / 2
    columns = [
        sum(np.interp(places + offset, rows, column) for offset in offsets) / width
        for column in values.T
    ]
    return np.column_stack(columns), np.rint(places).astype(int)
