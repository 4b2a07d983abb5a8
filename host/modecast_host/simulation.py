"""Replay a recording through the core, and sum up how it went."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .horizon import Horizon
from .recording import Chunk, Recording
from .runtimes import checked_plan, replay_on
from .scoring import Scorer


@dataclass
class Forecasts:
    """Row i is what the forecaster said after sample i, about sample i + horizon."""

    forecast: np.ndarray
    spread: np.ndarray
    regime: np.ndarray
    novelty: np.ndarray

    @classmethod
    def from_replay(cls, table: np.ndarray) -> "Forecasts":
        forecast, spread = np.hsplit(table[:, :-2], 2)
        return cls(forecast, spread, table[:, -2].astype(int), table[:, -1])


class Simulation:
    def __init__(
        self,
        recording: Recording,
        horizon: Horizon,
        runtime: str = "numpy",
        experts: str = "all",
        memory: int | None = None,
    ) -> None:
        self._recording = recording
        self._runtime = runtime
        self._settings: dict[str, Any] = {
            "channels": len(recording.channels),
            "horizon": horizon.samples(recording.rate),
            "rate": recording.rate or 1.0,
            "memory": memory,
            "experts": experts,
        }
        plan = checked_plan(self._settings)
        self._scorer = Scorer(plan.channels, plan.horizon, recording.rate)
        self._regimes: list[list[Any]] = []

    def run(self) -> Iterator[tuple[Chunk, Forecasts]]:
        with replay_on(self._runtime, self._settings) as replay:
            for chunk in self._recording.chunks():
                forecasts = Forecasts.from_replay(replay.run(chunk.values))
                self._scorer.add(chunk.values, forecasts.forecast, forecasts.spread)
                yield chunk, forecasts
            self._regimes = replay.regimes()

    def summary(self) -> dict[str, Any]:
        """The figures of a finished run, as `--json` prints them."""
        fields = ("frequency", "decay", "amplitude")
        return {
            "file": self._recording.path.name,
            "rows": sum(rows for _, rows, _ in self._regimes),
            "rate": self._recording.rate,
            "channels": self._recording.channels,
            "horizon": self._settings["horizon"],
            "runtime": self._runtime,
            "mean_window": self._scorer.mean_window,
            **asdict(self._scorer.scores()),
            "regimes": [
                {
                    "id": regime,
                    "rows": rows,
                    "modes": [dict(zip(fields, mode, strict=True)) for mode in modes],
                }
                for regime, rows, modes in self._regimes
            ],
        }
