"""Delay coordinates that never reach across the join of two segments.

`segments`, wherever it appears, gives each row the number of its segment, in rising order.
"""

import numpy as np
from scipy import fft

from ..errors import ModecastError

_BLOCK_SECONDS = 4
_MIN_BLOCK = 200
_MAX_BLOCK = 4000
# A new coordinate is worth having once it is this unlike the one before.
_NEW_COORDINATE = 0.6
_UNRELATED = 0.1


def moved(rows: np.ndarray, steps: int, count: int, segments: np.ndarray | None) -> np.ndarray:
    """The rows `steps` later, or -1 where that leaves the series or the segment."""
    later = rows + steps
    inside = (later >= 0) & (later < count)
    if segments is not None:
        inside &= segments[np.where(inside, later, 0)] == segments[rows]
    return np.where(inside, later, -1)


def shifted(series: np.ndarray, steps: int, segments: np.ndarray | None = None) -> np.ndarray:
    """Row i holds the value at row i + steps, or NaN if there is none."""
    return take(series, moved(np.arange(len(series)), steps, len(series), segments))


def take(series: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`series[rows]`, with NaN for row -1."""
    values = series[rows]
    values[rows < 0] = np.nan
    return values


def embed(
    values: np.ndarray, dimension: int, lag: int = 1, segments: np.ndarray | None = None
) -> np.ndarray:
    """One point per row: every channel now, then `lag` rows earlier, and so on."""
    if dimension < 1 or lag < 1:
        raise ModecastError("the embedding dimension and the lag must be at least 1")
    values = np.asarray(values, dtype=float)
    return np.column_stack([shifted(values, -lag * tap, segments) for tap in range(dimension)])


def complete_rows(*arrays: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.isfinite(np.column_stack(arrays)).all(axis=1))


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` rows, drawn at random: an even stride could lock on to a rhythm."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def time_scales(series: np.ndarray, rate: float | None) -> tuple[int, int]:
    """A lag and an exclusion radius, from how fast the series forgets itself."""
    count = len(series)
    size = min(count, int(np.clip(_BLOCK_SECONDS * (rate or 0), _MIN_BLOCK, _MAX_BLOCK)))
    # Each block loses its own level, or a change of posture would count as a long memory.
    blocks = np.ma.masked_invalid(series[: count - count % size].reshape(-1, size))
    centred = (blocks - blocks.mean(axis=1, keepdims=True)).filled(0.0)

    def lagged_sums(rows: np.ndarray) -> np.ndarray:
        return fft.irfft((np.abs(fft.rfft(rows, 2 * size)) ** 2).sum(axis=0))[: size // 2]

    pairs = lagged_sums(1.0 - np.ma.getmaskarray(blocks))
    covariance = np.where(pairs > 0.5, lagged_sums(centred) / np.maximum(pairs, 0.5), np.inf)

    def first_below(share: float) -> int:
        return int(np.argmax(np.append(covariance <= share * covariance[0], True)))

    lag = max(1, min(first_below(_NEW_COORDINATE), count // 100))
    return lag, max(0, min(2 * (first_below(_UNRELATED) - 1), count // 10))
