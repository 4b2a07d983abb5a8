"""Turn recordings into takes to fit: the same channels, at one rate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modecast.model import RATE_TOLERANCE

from ..errors import ModecastError
from ..numerics.resampling import resample
from ..recording import Limit, Recording
from ..scoring import real_values

_MAX_VALUES = 50_000_000


@dataclass
class Take:
    """One recording, at the model's rate. A label of "" is no label."""

    values: np.ndarray
    labels: np.ndarray | None = None

    def named(self, name: str) -> "Take":
        return Take(self.values, np.broadcast_to(name, len(self.values)))


def read_takes(recordings: Sequence[Recording], new_rate: float | None, named: bool) -> list[Take]:
    first, takes, limit = recordings[0], [], Limit(_MAX_VALUES)
    for recording in recordings:
        _check_alike(recording, first, new_rate)
        rows = recording.read(limit=limit)
        values = real_values(rows.values)
        labels = np.array([text.strip() for text in rows.labels or []])
        if new_rate and recording.rate:
            added = len(rows) * max(0, new_rate / recording.rate - 1)
            limit.spend(recording.name, added, len(recording.channels))
            values, nearest = resample(values, recording.rate, new_rate)
            labels = labels[nearest] if named else labels
        takes.append(Take(values, labels if named else None))
    return takes


def _check_alike(recording: Recording, first: Recording, new_rate: float | None) -> None:
    if [name.lower() for name in recording.channels] != [name.lower() for name in first.channels]:
        raise ModecastError(
            f"{recording.path} has the channels {', '.join(recording.channels)}, "
            f"but {first.path} has {', '.join(first.channels)}"
        )
    if new_rate and not recording.rate:
        raise ModecastError(f"{recording.path} does not show its rate: give --rate to resample it")
    rate, first_rate = recording.rate or 1, first.rate or 1
    if not new_rate and abs(rate / first_rate - 1) > RATE_TOLERANCE:
        raise ModecastError(
            f"{recording.path} is at {rate:.4g} Hz and {first.path} at {first_rate:.4g} Hz: "
            "give --resample to bring them to one rate"
        )
