"""Replay a recording through the core, and sum up how it went."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from modecast import Forecaster

from .horizon import Horizon
from .models.files import ModelFile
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
    # None without a model.
    regime_name: list[str] | None = None

    @classmethod
    def from_replay(cls, table: np.ndarray, names: list[str] | None = None) -> "Forecasts":
        """`names` are those of the replay's model."""
        forecast, spread = np.hsplit(table[:, :-3], 2)
        regime, novelty, name = table[:, -3:].T
        said = None if names is None else np.array(["", *names])[name.astype(int)].tolist()
        return cls(forecast, spread, regime.astype(int), novelty, said)


def replay_settings(
    channels: list[str],
    rate: float | None,
    horizon: Horizon,
    options: dict[str, Any],
    model: ModelFile | None,
) -> dict[str, Any]:
    """What `replay_on` takes. Settings or a model that do not fit are refused before it runs."""
    shape = {"channels": len(channels), "horizon": horizon.samples(rate), "rate": rate or 1.0}
    settings: dict[str, Any] = shape | options
    checked_plan(settings)
    if model:
        model.load_into(Forecaster(**settings), channels)
        settings["model"] = model.data
    return settings


class Simulation:
    def __init__(
        self,
        recording: Recording,
        horizon: Horizon,
        runtime: str = "numpy",
        experts: str = "all",
        memory: int | None = None,
        model: Path | None = None,
    ) -> None:
        self._recording = recording
        self._runtime = runtime
        stored = ModelFile.read(model) if model else None
        options = {"memory": memory, "experts": experts}
        self._settings = replay_settings(
            recording.channels, recording.rate, horizon, options, stored
        )
        self._names: list[str] | None = stored.header["names"] if stored else None
        self._named_rows: Counter[tuple[int, str]] = Counter()
        self._scorer = Scorer(len(recording.channels), self._settings["horizon"], recording.rate)
        self._regimes: list[list[Any]] = []

    def run(self) -> Iterator[tuple[Chunk, Forecasts]]:
        with replay_on(self._runtime, self._settings) as replay:
            for chunk in self._recording.chunks():
                forecasts = Forecasts.from_replay(replay.run(chunk.values), self._names)
                if forecasts.regime_name:
                    self._named_rows.update(
                        zip(forecasts.regime.tolist(), forecasts.regime_name, strict=True)
                    )
                self._scorer.add(chunk.values, forecasts.forecast, forecasts.spread)
                yield chunk, forecasts
            self._regimes = replay.regimes()

    def summary(self) -> dict[str, Any]:
        """The figures of a finished run, as `--json` prints them."""
        fields = ("frequency", "decay", "amplitude")
        # Rarest first, so that each regime ends up with its commonest name.
        names = dict(pair for pair, _ in reversed(self._named_rows.most_common()))
        return {
            "file": self._recording.name,
            "rows": self._recording.tally.rows,
            "rate": self._recording.rate,
            "channels": self._recording.channels,
            "horizon": self._settings["horizon"],
            "runtime": self._runtime,
            "mean_window": self._scorer.mean_window,
            **asdict(self._scorer.scores()),
            "regimes": [
                {
                    "id": regime,
                    "name": names.get(regime, ""),
                    "rows": rows,
                    "modes": [dict(zip(fields, mode, strict=True)) for mode in modes],
                }
                for regime, rows, modes in self._regimes
            ],
        }
