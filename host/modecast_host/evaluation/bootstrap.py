"""Is a difference in error real? A paired, circular block bootstrap."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ..scoring import warm_up
from .ledger import Errors

_RESAMPLES = 2000
_MIN_BLOCKS = 5
# A long recording gets long blocks rather than more: errors stay alike for a whole regime.
_MAX_BLOCKS = 24
_HORIZONS_PER_BLOCK = 4
_NORMAL_95 = 1.96


@dataclass(frozen=True)
class Difference:
    """One RMSE minus another, and its 95% interval: None if the recording is too short for one."""

    value: float
    low: float | None
    high: float | None

    def __str__(self) -> str:
        interval = "too short" if self.low is None else f"{self.low:+.3f} to {self.high:+.3f}"
        return f"{self.value:+.3f} ({interval})"


def rmse_difference(ours: Errors, theirs: Errors, horizon: int, rate: float | None) -> Difference:
    """Both must be scored on the same outcomes. The same input gives the same interval."""
    value, bins = ours.rmse - theirs.rmse, len(ours)
    shortest = max(warm_up(rate), _HORIZONS_PER_BLOCK * horizon)
    blocks = min(_MAX_BLOCKS, bins, bins * ours.bin_rows // shortest)
    if blocks < _MIN_BLOCKS:
        return Difference(value, None, None)

    terms = np.column_stack([ours.counts, ours.squares, theirs.squares])
    within = (np.arange(bins)[:, None] + np.arange(bins // blocks)) % bins
    starts = np.random.default_rng(0).integers(bins, size=(_RESAMPLES, blocks))
    counts, *squares = terms[within].sum(axis=1)[starts].sum(axis=1).T
    differences = np.sqrt(squares[0] / counts) - np.sqrt(squares[1] / counts)
    tail = _widened_tail(blocks)
    return Difference(value, *np.quantile(differences, [tail, 1 - tail]).tolist())


def _widened_tail(blocks: int) -> float:
    """Plain percentiles of few blocks are too narrow; these are as wide as Student's interval."""
    z, freedom = _NORMAL_95, blocks - 1
    student = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return NormalDist().cdf(-student * math.sqrt(blocks / freedom))
