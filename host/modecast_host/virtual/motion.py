"""Turn a recording into the six axes that a sensor model feels."""

from pathlib import Path

import numpy as np

from modecast_device.sensors.source import AXES

from ..errors import ModecastError
from ..recording import Recording

# Enough to move the last bits of an axis that the recording lacks, as on a chip at rest.
_RESTING_NOISE = (0.02,) * 3 + (0.002,) * 3


def write_motion(recording: Recording, path: Path) -> None:
    """Rows of six 32-bit floats. A missing value holds the one before it."""
    columns = _columns(recording)
    random = np.random.default_rng(0)
    last = np.zeros((1, len(AXES)))
    with path.open("wb") as file:
        for chunk in recording.chunks():
            axes = random.normal(size=(len(chunk.values), len(AXES))) * _RESTING_NOISE
            axes[:, list(columns)] = chunk.values[:, list(columns.values())]
            axes = _held(np.vstack([last, axes]))[1:]
            last = axes[-1:]
            file.write(axes.clip(-1e6, 1e6).astype(np.float32).tobytes())


def _columns(recording: Recording) -> dict[int, int]:
    """Each axis's channel: by name where all have an axis's name, and otherwise in order."""
    names = [name.lower() for name in recording.channels]
    named = {axis: names.index(name) for axis, name in enumerate(AXES) if name in names}
    if len(named) >= min(3, len(names)):
        return named
    if len(names) > len(AXES):
        raise ModecastError(
            f"{recording.path} has {len(names)} channels, and a sensor has six: "
            f"name those to play {', '.join(AXES)}"
        )
    return {axis: axis for axis in range(len(names))}


def _held(values: np.ndarray) -> np.ndarray:
    rows = np.where(np.isfinite(values), np.arange(len(values))[:, None], 0)
    return np.take_along_axis(values, np.maximum.accumulate(rows), axis=0)
