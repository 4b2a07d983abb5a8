"""Pool models from many boards into one, with no raw data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modecast import Forecaster
from modecast.arrays import floats
from modecast.model import serves_horizon
from modecast.plan import Plan
from modecast.regimes import FITS_REMEMBERED, MAX_WINDOWS, SAME_MOTION, Regime

from ..errors import ModecastError
from ..settings import checked_plan
from .files import ModelFile, roomy_forecaster
from .student import check_step, student_of

DEFAULT_STEP = 0.02
MAX_MODELS = 500


@dataclass
class _Member:
    """One regime of one source model."""

    source: Forecaster
    slot: int

    @property
    def regime(self) -> Regime:
        return self.source.parts.bank.regimes[self.slot]

    def row(self, table: str) -> np.ndarray:
        return getattr(self.source.parts.bank, table)[self.slot].astype(float)


@dataclass
class Merged:
    """`teachers` has, for each regime of `model`, the free responses of those it came from."""

    model: ModelFile
    teachers: list[list[np.ndarray]]
    left_out: int

    def summary(self) -> dict[str, Any]:
        summary = self.model.summary()
        for regime, teachers in zip(summary["regimes"], self.teachers, strict=True):
            regime["teachers"] = len(teachers)
        return summary | {"left_out": self.left_out}


def merge_models(
    models: Sequence[ModelFile], step: float = DEFAULT_STEP, memory: int | None = None
) -> Merged:
    """One model with the first one's rate and horizon, for a board with that much `memory`."""
    check_step(step)
    if not 2 <= len(models) <= MAX_MODELS:
        raise ModecastError(f"merging takes 2 to {MAX_MODELS} models, not {len(models)}")
    for model in models:
        if not model.header["channels"]:
            raise ModecastError(
                f"{model.name} is a trained network, with no regimes to merge: "
                "train on all the recordings instead"
            )
    channels, rate, horizon = (models[0].header[key] for key in ("channels", "rate", "horizon"))
    target = roomy_forecaster(len(channels), horizon, rate)
    shape = {"channels": len(channels), "horizon": horizon, "rate": rate, "memory": memory}
    room = checked_plan(shape).regimes
    sources = [_open(model, channels, target.plan) for model in models]
    _pool(target, sources)

    groups = _match(target, sources)
    named = [group for group in groups if _name(group)]
    if len(named) > target.plan.regimes:
        raise ModecastError(
            f"there are {len(named)} names, and a model holds {target.plan.regimes}"
        )
    unnamed = sorted(
        (group for group in groups if not _name(group)),
        key=lambda group: (-len(group), -sum(member.regime.windows for member in group)),
    )
    kept = named + unnamed[: max(0, room - len(named))]
    for slot, group in enumerate(kept):
        _fill_slot(target, slot, group, step)
    # Networks cannot be averaged, so the first one is handed on as it is.
    target.parts.deep = next((source.parts.deep for source in sources if source.parts.deep), None)
    teachers = [[member.row("responses") for member in group] for group in kept]
    return Merged(ModelFile.of(target, channels), teachers, len(groups) - len(kept))


def _open(model: ModelFile, channels: list[str], plan: Plan) -> Forecaster:
    source = roomy_forecaster(plan.channels, plan.horizon, plan.rate)
    model.load_into(source, channels)
    if not serves_horizon(model.header, plan):
        own, wanted = model.header["horizon"] / model.header["rate"], plan.horizon / plan.rate
        raise ModecastError(f"{model.name}: the model's horizon is {own:.3g} s, not {wanted:.3g} s")
    return source


def _pool(target: Forecaster, sources: list[Forecaster]) -> None:
    """What belongs to no one regime."""
    parts = [source.parts for source in sources]
    means = np.array([part.signature.overall_mean for part in parts], float)
    variances = np.array([part.signature.overall_variance for part in parts], float)
    target.parts.signature.overall_mean[:] = means.mean(axis=0)
    target.parts.signature.overall_variance[:] = variances.mean(axis=0) + means.var(axis=0)
    target.parts.signature.hold_overall()
    for name in ("shared", "coupled"):
        grams = [getattr(part, name).moments.gram for part in parts]
        getattr(target.parts, name).moments.gram[:] = np.mean(grams, axis=0)


def _name(group: list[_Member]) -> str:
    return group[0].regime.name


def _distance(target: Forecaster, member: _Member, group: list[_Member]) -> float:
    # A model's own regimes were told apart by a board that saw both.
    if any(other.source is member.source for other in group):
        return np.inf
    centre = _mean_row(group, "centres")[None]
    scatter = _mean_row(group, "scatters") + member.row("scatters")
    return target.parts.signature.distances(member.row("centres"), centre, scatter)[0]


def _mean_row(group: list[_Member], table: str) -> np.ndarray:
    return np.mean([member.row(table) for member in group], axis=0)


def _match(target: Forecaster, sources: list[Forecaster]) -> list[list[_Member]]:
    """Group regimes by name, and the unnamed with the nearest group that they reach."""
    members = [
        _Member(source, slot)
        for source in sources
        for slot, regime in enumerate(source.parts.bank.regimes)
        if regime.windows
    ]
    by_name: dict[str, list[_Member]] = {}
    for member in members:
        if member.regime.name:
            by_name.setdefault(member.regime.name, []).append(member)
    groups = list(by_name.values())
    for member in members:
        if member.regime.name:
            continue
        distances = [_distance(target, member, group) for group in groups]
        if min(distances, default=np.inf) < SAME_MOTION:
            groups[np.argmin(distances)].append(member)
        else:
            groups.append([member])
    return groups


def _fill_slot(target: Forecaster, slot: int, group: list[_Member], step: float) -> None:
    bank = target.parts.bank
    regime = bank.regimes[slot]
    regime.id, regime.name = slot, _name(group)
    regime.windows = min(sum(member.regime.windows for member in group), MAX_WINDOWS)
    _pool_gaussians(target, slot, group)
    if heard := [member for member in group if member.regime.responses]:
        regime.responses = max(member.regime.responses for member in heard)
        bank.responses[slot] = _mean_row(heard, "responses")
    if teachers := [member for member in group if member.regime.fits]:
        regime.fits = FITS_REMEMBERED
        bank.operators[slot] = _taught_operators(teachers, step)


def _taught_operators(teachers: list[_Member], step: float) -> np.ndarray:
    rows = [teacher.row("operators") for teacher in teachers]
    if len(rows) == 1:
        return rows[0]
    plan = teachers[0].source.plan
    filters = {
        "shared": [row[: plan.taps] for row in rows],
        "coupled": [row[plan.taps :].reshape(-1, plan.channels) for row in rows],
    }
    students = []
    for name, weights in filters.items():
        size = len(weights[0])
        grams = [getattr(t.source.parts, name).moments.gram[:size, :size] for t in teachers]
        students.append(student_of(weights, grams, step).ravel())
    return np.concatenate(students)


def _pool_gaussians(target: Forecaster, slot: int, group: list[_Member]) -> None:
    """The members' own scatter, and that of their centres."""
    signature, bank = target.parts.signature, target.parts.bank
    bank.centres[slot] = _mean_row(group, "centres")
    bank.energies[slot] = _mean_row(group, "energies")
    centres = np.array([member.row("centres") for member in group])
    gaps = np.maximum(centres, signature.floor) - np.maximum(bank.centres[slot], signature.floor)
    between = gaps.T @ gaps / len(group)
    within = np.mean([member.source.parts.bank.covariance(member.slot) for member in group], axis=0)
    bank.scatters[slot] = _mean_row(group, "scatters") + between.diagonal()
    bank.adopt(slot, floats(within + between[: bank.joint, : bank.joint]))
