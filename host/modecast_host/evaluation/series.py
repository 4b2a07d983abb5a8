"""A whole recording in memory."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModecastError
from ..horizon import Horizon
from ..recording import Recording
from ..scoring import channel_weights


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
    logged_horizon: Horizon | None = None

    def facts(self) -> dict[str, Any]:
        """What every command's figures begin with. `rows` are those of the file."""
        rows = len(self.t) - (0 if self.filled is None else int(self.filled.sum()))
        return {"file": self.name, "rows": rows, "rate": self.rate, "channels": self.channels}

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
    recording = Recording(path, rows=rows, **reading)
    whole = recording.read()
    labels = np.array(whole.labels, dtype=object) if whole.labels else None
    return Series(
        recording.name,
        recording.channels,
        recording.rate,
        whole.t,
        whole.values,
        labels,
        whole.filled,
        recording.logged_horizon,
    )
