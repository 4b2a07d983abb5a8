"""One series' runs, and the figures that come of them."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import ModecastError
from ..horizon import Horizon
from ..scoring import warm_up
from ..simulation.setup import Setup
from ..workers import Workers
from .bootstrap import rmse_difference
from .contenders import DEFAULT_BASELINES, NAIVE, Outcome, Run, perform
from .series import Series


@dataclass(frozen=True)
class Request:
    """No `horizons` means the model's own, or else the default ones."""

    horizons: Sequence[Horizon] = ()
    baselines: Sequence[str] = DEFAULT_BASELINES
    setup: Setup = field(default_factory=Setup)


class Assessment:
    """Submits its runs at once, and keeps none of the series' samples."""

    def __init__(self, series: Series, request: Request, workers: Workers) -> None:
        rows, self._rate = len(series.values), series.rate
        self._facts = series.facts()
        self._weights = series.weights()
        try:
            self._horizons = {
                horizon: request.setup.settings_for(series.channels, series.rate, horizon)
                for horizon in request.horizons or request.setup.horizons(series.rate)
            }
        except ModecastError as error:
            raise ModecastError(f"{series.name}: {error}") from error

        # A default horizon that is too long is left out; one that was asked for is refused.
        wanted = {settings["horizon"]: settings for settings in self._horizons.values()}
        series.require_rows(warm_up(self._rate) + (max if request.horizons else min)(wanted) + 1)
        self._runs: dict[int, dict[str, Future[Outcome]]] = {
            horizon: {
                name: workers.executor.submit(perform, Run.of(name, series, settings))
                for name in (*dict.fromkeys(request.baselines), "modecast")
            }
            for horizon, settings in wanted.items()
            if rows > warm_up(self._rate) + horizon
        }

    @property
    def futures(self) -> list[Future[Outcome]]:
        return [future for runs in self._runs.values() for future in runs.values()]

    def figures(self) -> dict[str, Any]:
        """Waits for the runs. The result is one entry of `files` in `evaluate --json`."""
        horizons = [
            {"asked": str(asked), **self._figures_at(settings["horizon"])}
            for asked, settings in self._horizons.items()
            if settings["horizon"] in self._runs
        ]
        return self._facts | {"horizons": horizons}

    def _figures_at(self, horizon: int) -> dict[str, Any]:
        outcomes = {name: future.result() for name, future in self._runs[horizon].items()}
        ours = outcomes.pop("modecast")
        ledgers = ours.ledgers | {name: outcome.ledgers[name] for name, outcome in outcomes.items()}
        errors = {name: ledger.pooled(self._weights) for name, ledger in ledgers.items()}
        if not len(errors["modecast"]):
            raise ModecastError(f"{self._facts['file']}: every sample to be scored is missing")
        naive = min(errors[name].rmse for name in NAIVE)
        if not naive:
            raise ModecastError(f"{self._facts['file']}: it stops varying before scoring starts")

        times = {name: done.us_per_sample for name, done in (outcomes | {"modecast": ours}).items()}
        methods: dict[str, dict[str, Any]] = {}
        for name, its in errors.items():
            methods[name] = {"rmse": its.rmse, "mae": its.mae, "score": its.rmse / naive}
            methods[name]["us_per_sample"] = times.get(name)
            if name != "modecast":
                difference = rmse_difference(errors["modecast"], its, horizon, self._rate)
                methods[name]["difference"] = asdict(difference)
        return {
            "horizon": horizon,
            **methods.pop("modecast"),
            "coverage": ours.coverage,
            "labels": ours.labels,
            "baselines": methods,
        }
