"""Model files on the host."""

import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from modecast import Forecaster, model
from modecast.gaps import MAX_VALUE

from ..errors import ModecastError
from ..horizon import Horizon
from ..output.files import replacing

_MAX_BYTES = 1 << 20
_REHEARSED_WINDOWS = 3
_MAX_REHEARSED = 1000
# Weights have no unit, and are about 1.
_MAX_WEIGHT = 1e6


@dataclass
class ModelFile:
    """A verified model."""

    name: str
    data: bytes
    header: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "ModelFile":
        with path.open("rb") as file:
            stored = cls.parse(str(path), file.read(_MAX_BYTES))
        stored.rehearse()
        return stored

    @classmethod
    def parse(cls, name: str, data: bytes) -> "ModelFile":
        try:
            return cls(name, data, model.check(io.BytesIO(data)))
        except ValueError as error:
            raise ModecastError(f"{name}: {error}") from error

    @classmethod
    def of(cls, forecaster: Forecaster, channels: Sequence[str]) -> "ModelFile":
        file = io.BytesIO()
        model.save(forecaster, file, channels)
        return cls.parse("the new model", file.getvalue())

    def rehearse(self) -> None:
        """Refuse what no forecaster could have learnt, before a board is given it."""
        texts = self.header["names"] + self.header["channels"]
        if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in "".join(texts)):
            raise ModecastError(f"{self.name}: the model is damaged: a name in it is not text")
        with np.errstate(all="ignore"):
            forecaster = self.forecaster()
            try:
                is_sound = _has_sane_weights(forecaster) and _stays_finite(forecaster)
            except (ArithmeticError, TypeError, ValueError):
                is_sound = False
        if not is_sound:
            raise ModecastError(f"{self.name}: the model is damaged: it gives no forecasts")

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(self.data)

    def load_into(self, forecaster: Forecaster, channels: Sequence[str]) -> None:
        try:
            model.load(forecaster, io.BytesIO(self.data), channels)
        except ValueError as error:
            raise ModecastError(f"{self.name}: {error}") from error

    def horizon(self) -> Horizon:
        """How far ahead it forecasts, for a recording at any rate that it serves."""
        samples, rate = self.header["horizon"], self.header["rate"]
        # A rate of 1 stands for time that is counted in samples.
        if self.header["channels"] or rate <= 1:
            return Horizon(samples, is_seconds=False)
        return Horizon(samples / rate, is_seconds=True)

    def forecaster(self) -> Forecaster:
        """A forecaster with this model's own settings, and room for all of it."""
        header = self.header
        # A trained model serves any channels, and names none.
        channels = len(header["channels"]) or 1
        forecaster = roomy_forecaster(channels, header["horizon"], header["rate"])
        self.load_into(forecaster, header["channels"])
        return forecaster

    def outline(self) -> dict[str, Any]:
        return {
            "file": self.name,
            "regimes": len(self.header["regimes"]),
            "names": self.header["names"],
            "network": "network" in self.header,
        }

    def summary(self) -> dict[str, Any]:
        forecaster, header = self.forecaster(), self.header
        plan = forecaster.plan
        return {
            **{key: header[key] for key in ("channels", "rate", "horizon")},
            "bytes": len(self.data),
            "network": header.get("network"),
            "regimes": [
                {
                    "id": regime["id"],
                    "name": regime["name"],
                    "seconds": regime["windows"] * plan.look_rows * plan.decimation / plan.rate,
                    "modes": [vars(mode) for mode in forecaster.modes(regime["id"])],
                }
                for regime in header["regimes"]
            ],
        }


def _has_sane_weights(forecaster: Forecaster) -> bool:
    parts = forecaster.parts
    weights = [parts.bank.operators, parts.bank.responses]
    weights += parts.deep.network.arrays if parts.deep else []
    return all((abs(array) < _MAX_WEIGHT).all() for array in weights)


def _stays_finite(forecaster: Forecaster) -> bool:
    """Over a few windows of noise, at the level and size that its model expects."""
    plan, signature = forecaster.plan, forecaster.parts.signature
    rows = min(_REHEARSED_WINDOWS * plan.window_rows * plan.decimation, _MAX_REHEARSED)
    size = np.sqrt(signature.overall_variance + (signature.overall_variance == 0))
    noise = np.random.default_rng(0).normal(size=(rows, plan.channels))
    samples = signature.overall_mean + size * noise
    said = [[*forecaster.update(row), *forecaster.spread, forecaster.novelty] for row in samples]
    return bool((abs(samples) < MAX_VALUE).any() and np.isfinite(said).all())


def roomy_forecaster(channels: int, horizon: int, rate: float, experts: str = "all") -> Forecaster:
    """One with the largest bank and the longest responses, so that its model serves any board."""
    try:
        return Forecaster(channels, horizon, rate, memory=1 << 30, experts=experts)
    except ValueError as error:
        raise ModecastError(str(error)) from error
