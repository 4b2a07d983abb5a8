"""Where a recording's segments start."""

import numpy as np

from ..errors import ModecastError
from ..numerics.arrays import runs
from ..recording import Chunk, Recording


def segment_starts(recording: Recording, rows: Chunk, at_labels: bool) -> list[int]:
    starts = []
    if recording.tally.lost > rows.filled.sum():
        # The reader cut its longest gaps short, so the time across them is lost.
        gaps = runs(rows.filled)
        lengths = gaps[:, 1] - gaps[:, 0]
        starts += gaps[lengths == lengths.max(), 1].tolist()
    if at_labels:
        if rows.labels is None:
            raise ModecastError(f"{recording.name}: there is no label column to split at")
        labels = np.array(rows.labels)
        starts += (1 + np.flatnonzero(labels[1:] != labels[:-1])).tolist()
    return starts
