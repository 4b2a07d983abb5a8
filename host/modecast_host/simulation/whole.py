"""Replay a whole array through the core."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..models.files import ModelFile
from .forecasts import Forecasts
from .runtimes import replay_on

# As `simulate` reads them: a regime's modes are noted between chunks.
_CHUNK_ROWS = 2000


def replay_whole(
    values: np.ndarray,
    settings: dict[str, Any],
    runtime: str = "numpy",
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[Forecasts, list[list[Any]]]:
    """The forecasts, and each regime's id, rows and modes."""
    model = settings.get("model")
    names = ModelFile.parse("the model", model).header["names"] if model else None
    with replay_on(runtime, settings) as replay:
        tables = []
        for start in range(0, len(values), _CHUNK_ROWS):
            advance(start / len(values))
            tables.append(replay.run(values[start : start + _CHUNK_ROWS]))
        return Forecasts.from_replay(np.concatenate(tables), names), replay.regimes()
