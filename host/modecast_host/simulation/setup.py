"""Set the core up for a recording: its options, its model and its horizon."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from modecast import Forecaster

from ..horizon import Horizon
from ..models.files import ModelFile
from ..settings import checked_plan, forecaster_options

_DEFAULT_SECONDS = (0.1, 0.5, 1.0)
# Where the rate is unknown, or so low that the first of those times rounds to no sample.
_DEFAULT_SAMPLES = (1, 5, 25)


@dataclass(frozen=True)
class Setup:
    """The `Forecaster`'s options, and the model it starts from."""

    options: dict[str, Any] = field(default_factory=dict)
    model: ModelFile | None = None

    @classmethod
    def read(cls, model: Path | None, settings: Path | None = None, **overrides: Any) -> "Setup":
        options = forecaster_options(settings, **overrides)
        return cls(options, ModelFile.read(model) if model else None)

    def horizons(self, rate: float | None) -> list[Horizon]:
        """Those to use if none is asked for, shortest first."""
        if self.model:
            return [self.model.horizon()]
        if rate and rate * _DEFAULT_SECONDS[0] >= 0.5:
            return [Horizon(seconds, is_seconds=True) for seconds in _DEFAULT_SECONDS]
        return [Horizon(samples, is_seconds=False) for samples in _DEFAULT_SAMPLES]

    def horizon(self, rate: float | None, logged: Horizon | None) -> Horizon:
        """The one to use if none is asked for: the model's own, or else a log's."""
        horizons = self.horizons(rate)
        return logged if logged and not self.model else horizons[len(horizons) // 2]

    def settings_for(
        self, channels: list[str], rate: float | None, horizon: Horizon
    ) -> dict[str, Any]:
        """What `replay_on` takes. Options or a model that do not fit are refused before it runs."""
        shape = {"channels": len(channels), "horizon": horizon.samples(rate), "rate": rate or 1.0}
        settings: dict[str, Any] = shape | self.options
        checked_plan(settings)
        if self.model:
            self.model.load_into(Forecaster(**settings), channels)
            settings["model"] = self.model.data
        return settings

    def summary(self) -> dict[str, Any]:
        """What a run's figures say of how it began."""
        return {"settings": self.options, "model": self.model and self.model.outline()}
