"""A forecaster's errors, summed over a bounded number of stretches of time."""

from dataclasses import dataclass

import numpy as np

_MAX_BINS = 1024


@dataclass(frozen=True)
class Ledger:
    """`sums[bin, kind, channel]`, where the kinds are the count, the size and the square."""

    bin_rows: int
    sums: np.ndarray

    @classmethod
    def empty(cls, rows: int, channels: int) -> "Ledger":
        bin_rows = -(-rows // _MAX_BINS)
        return cls(bin_rows, np.zeros((-(-rows // bin_rows), 3, channels)))

    def enter(self, first_row: int, errors: np.ndarray) -> None:
        """`errors` has NaN where nothing is scored."""
        sizes = np.abs(np.nan_to_num(errors))
        bins = np.arange(first_row, first_row + len(errors)) // self.bin_rows
        starts = np.flatnonzero(np.diff(bins, prepend=-1))
        terms = np.stack([~np.isnan(errors), sizes, sizes**2], axis=1)
        self.sums[bins[starts]] += np.add.reduceat(terms, starts)

    def pooled(self, weights: np.ndarray, bins: slice = slice(None)) -> "Errors":
        """Over channels, each times its weight. Bins with nothing scored are left out."""
        sums = (self.sums[bins] * [weights > 0, weights, weights**2]).sum(axis=2)
        return Errors(self.bin_rows, *sums[sums[:, 0] > 0].T)


@dataclass(frozen=True)
class Errors:
    """Sums per bin, in standard deviations."""

    bin_rows: int
    counts: np.ndarray
    sizes: np.ndarray
    squares: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.squares.sum() / self.counts.sum()))

    @property
    def mae(self) -> float:
        return float(self.sizes.sum() / self.counts.sum())
