"""What the forecaster said, as arrays."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Forecasts:
    """Row i is what the forecaster said after sample i, about sample i + horizon."""

    forecast: np.ndarray
    spread: np.ndarray
    regime: np.ndarray
    novelty: np.ndarray
    # None without a model.
    regime_name: list[str] | None = None

    @classmethod
    def from_replay(cls, table: np.ndarray, names: list[str] | None = None) -> "Forecasts":
        """`names` are those of the replay's model."""
        forecast, spread = np.hsplit(table[:, :-3], 2)
        regime, novelty, name = table[:, -3:].T
        said = None if names is None else np.array(["", *names])[name.astype(int)].tolist()
        return cls(forecast, spread, regime.astype(int), novelty, said)
