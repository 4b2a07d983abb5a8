"""Find the parts of a recording that are worth a closer look."""

import numpy as np

from ..numerics.arrays import runs
from ..scoring import channel_weights

_PIECES_PER_STRETCH = 20


def most_novel(novelty: np.ndarray, count: int, apart: int) -> list[int]:
    """The rows of the highest peaks, at least `apart` rows from each other; highest first."""
    left = novelty.copy()
    rows: list[int] = []
    while len(rows) < count and left.max() > 0:
        rows.append(row := int(np.argmax(left)))
        left[max(0, row - apart) : row + apart] = 0
    return rows


def longest_stay(inside: np.ndarray) -> slice:
    """The longest run of True."""
    starts, stops = runs(inside).T
    longest = np.argmax(stops - starts)
    return slice(int(starts[longest]), int(stops[longest]))


def liveliest_stretch(values: np.ndarray, weights: np.ndarray, length: int) -> slice:
    """The `length` rows with most movement, so that a sample of a long file is not of rest."""
    if len(values) <= length:
        return slice(0, len(values))
    piece = length // _PIECES_PER_STRETCH
    starts = range(0, len(values) - piece + 1, piece)
    movement = [movement_of(values[start : start + piece], weights).sum() for start in starts]
    start = piece * int(np.argmax(np.convolve(movement, np.ones(_PIECES_PER_STRETCH), "valid")))
    return slice(start, start + length)


def movement_of(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each channel's standard deviation in these rows, as a share of the whole recording's."""
    here = channel_weights(values)
    return np.divide(weights, here, out=np.zeros_like(here), where=here > 0)
