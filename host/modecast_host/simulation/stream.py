"""Replay a recording through the core, and sum up how it went."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..horizon import Horizon
from ..recording import Chunk, Recording
from ..scoring import Scorer
from ..settings import checked_plan
from .forecasts import Forecasts
from .runtimes import replay_on
from .setup import Setup


class Simulation:
    def __init__(
        self,
        recording: Recording,
        horizon: Horizon | None = None,
        runtime: str = "numpy",
        setup: Setup | None = None,
    ) -> None:
        self._recording, self._runtime = recording, runtime
        setup = setup or Setup()
        # A log is replayed as its board ran it, unless told otherwise.
        self._setup = setup = Setup(recording.logged_options | setup.options, setup.model)
        horizon = horizon or setup.horizon(recording.rate, recording.logged_horizon)
        self._settings = setup.settings_for(recording.channels, recording.rate, horizon)
        self._names: list[str] | None = setup.model.header["names"] if setup.model else None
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
            **self._recording.facts(),
            "channels": self._recording.channels,
            "horizon": self._settings["horizon"],
            "runtime": self._runtime,
            "lean": checked_plan(self._settings).is_lean,
            **self._setup.summary(),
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
