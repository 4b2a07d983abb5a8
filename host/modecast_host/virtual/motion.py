"""Turn a recording into the six axes that a sensor model feels."""

import logging
import re
from pathlib import Path

import numpy as np

from modecast_device.sensors.source import AXES, GRAVITY, RADIANS_PER_DEGREE

from ..errors import ModecastError
from ..recording import Recording, names

# Enough to move the last bits of an axis that the recording lacks, as on a chip at rest.
_RESTING_NOISE = (0.02,) * 3 + (0.002,) * 3
_WIDEST_RANGE = np.repeat([16 * GRAVITY, 2000 * RADIANS_PER_DEGREE], 3)
_UNITS = {
    r"\bmg\b": GRAVITY / 1000,
    r" g$": GRAVITY,
    r"\b(deg\w*|dps)\b": RADIANS_PER_DEGREE,
}


def write_motion(recording: Recording, path: Path) -> None:
    """Rows of six 32-bit floats, in m/s² and rad/s. A missing value holds the one before it."""
    channels = _channel_of_each_axis(recording)
    axes, columns = list(channels), list(channels.values())
    scales = [_to_si(recording, channel) for channel in columns]
    random = np.random.default_rng(0)
    last = np.zeros((1, len(AXES)))
    clipped = np.zeros(len(AXES), bool)
    with path.open("wb") as file:
        for chunk in recording.chunks():
            rows = random.normal(size=(len(chunk.values), len(AXES))) * _RESTING_NOISE
            rows[:, axes] = chunk.values[:, columns].clip(-1e6, 1e6) * scales
            rows = _held(np.vstack([last, rows]))[1:]
            last = rows[-1:]
            clipped |= (abs(rows) > _WIDEST_RANGE).any(axis=0)
            file.write(rows.astype(np.float32).tobytes())
    if clipped.any():
        which = ", ".join(repr(recording.channels[channels[at]]) for at in axes if clipped[at])
        logging.getLogger("modecast").warning(
            f"Warning: {recording.name}: the sensor will clip {which}; values are taken as m/s² "
            "and rad/s unless the header says g or deg/s"
        )


def _channel_of_each_axis(recording: Recording) -> dict[int, int]:
    """In order within each sensor, if all the names tell theirs; otherwise just in order."""
    kinds = [names.sensor(name) for name in recording.channels]
    accel, gyro = (
        [channel for channel, kind in enumerate(kinds) if kind == sensor]
        for sensor in ("accelerometer", "gyroscope")
    )
    if len(accel) + len(gyro) == len(kinds) and max(len(accel), len(gyro)) <= 3:
        return dict(enumerate(accel)) | dict(enumerate(gyro, 3))
    if len(kinds) > len(AXES):
        raise ModecastError(
            f"{recording.name} has {len(kinds)} channels, and a sensor has six; "
            "choose them with --columns"
        )
    return {axis: axis for axis in range(len(kinds))}


def _to_si(recording: Recording, channel: int) -> float:
    column = recording.table.columns[recording.roles.channels[channel]]
    text = names.words(f"{column.name} {column.unit}".replace("°", " deg "))
    return next((scale for unit, scale in _UNITS.items() if re.search(unit, text)), 1.0)


def _held(values: np.ndarray) -> np.ndarray:
    rows = np.where(np.isfinite(values), np.arange(len(values))[:, None], 0)
    return np.take_along_axis(values, np.maximum.accumulate(rows), axis=0)
