"""The report's empirical-dynamics section."""

from typing import Any

import numpy as np

from ..errors import ModecastError
from ..evaluation.series import Series
from .moments import liveliest_stretch

_ROWS = 4000
_CHANNELS = 6


def dynamics_section(series: Series, weights: np.ndarray) -> dict[str, Any]:
    """The analysis of a bounded part, or why there is none."""
    rows = liveliest_stretch(series.values, weights, _ROWS)
    channels = np.flatnonzero(weights)[:_CHANNELS]
    names = [series.channels[channel] for channel in channels]
    try:
        from .. import dynamics
        from ..dynamics.verdict import verdict

        analysis = dynamics.analyze(series.values[rows, channels], names, series.rate)
    except ModecastError as error:
        return {"problem": str(error)}
    return {
        "problem": None,
        "rows": [rows.start, rows.stop],
        "channels": names,
        "verdict": verdict(analysis.summary()),
        "charts": dynamics.figures(analysis),
    }
