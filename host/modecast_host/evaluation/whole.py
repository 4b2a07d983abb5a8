"""Set the core up for a series, and replay a whole array through it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..horizon import Horizon
from ..models.files import ModelFile
from ..runtimes import replay_on
from ..scoring import MIN_RATE
from ..settings import forecaster_options
from ..simulation import Forecasts, replay_settings
from .series import Series

_DEFAULT_SECONDS = (0.1, 0.5, 1.0)
# Where the rate is unknown, or so low that those times are under a sample.
_DEFAULT_SAMPLES = (1, 5, 25)
# As `simulate` reads them: a regime's modes are noted between chunks.
_CHUNK_ROWS = 2000


@dataclass(frozen=True)
class Setup:
    """The `Forecaster`'s options, and the model it starts from."""

    options: dict[str, Any] = field(default_factory=dict)
    model: ModelFile | None = None

    @classmethod
    def read(cls, settings: Path | None, model: Path | None, **overrides: Any) -> "Setup":
        options = forecaster_options(settings, **overrides)
        return cls(options, ModelFile.read(model) if model else None)

    def horizons(self, rate: float | None) -> list[Horizon]:
        """Those to use if none is asked for, shortest first."""
        if self.model:
            return [self.model.horizon()]
        if rate and rate >= MIN_RATE:
            return [Horizon(seconds, is_seconds=True) for seconds in _DEFAULT_SECONDS]
        return [Horizon(samples, is_seconds=False) for samples in _DEFAULT_SAMPLES]

    def horizon(self, rate: float | None) -> Horizon:
        horizons = self.horizons(rate)
        return horizons[len(horizons) // 2]

    def settings_for(self, series: Series, horizon: Horizon) -> dict[str, Any]:
        return replay_settings(series.channels, series.rate, horizon, self.options, self.model)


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
