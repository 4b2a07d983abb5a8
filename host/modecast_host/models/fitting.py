"""Fit a model: split the recordings into motions, and let one forecaster learn each."""

from collections.abc import Callable, Sequence

import numpy as np

from modecast import Forecaster
from modecast.arrays import floats
from modecast.model import MAX_NAME_BYTES
from modecast.parts import Parts
from modecast.plan import Plan
from modecast.regimes import FIRST_SCATTER_WEIGHT, FITS_REMEMBERED, Bank, first_scatter
from modecast.tracker import Tracker

from ..errors import ModecastError
from .files import ModelFile, roomy_forecaster
from .takes import Take

# Less than this, in windows of half a second, does not make a regime.
_MIN_WINDOWS = 12


class _Collector(Tracker):
    """Takes every window for the same regime, and keeps them."""

    def __init__(self, parts: Parts) -> None:
        super().__init__(parts.bank, parts.signature)
        self._parts = parts
        self.windows: list[np.ndarray] = []

    def compare(self) -> None:
        pass

    def decide(self) -> bool:
        bank, signature = self._bank, self._signature
        self.windows.append(signature.latest.copy())
        gain = 1 / len(self.windows)
        bank.centres[0] += (signature.latest - bank.centres[0]) * gain
        bank.energies[0] += (signature.variance - bank.energies[0]) * gain
        gap = signature.mean - bank.mean(0)
        levels = bank.scatters[0, 1 : 1 + len(gap)]
        levels += (gap * gap - levels) * gain
        bank.stay += 1
        self._parts.watcher.keep_response(self._parts)
        return False


class _OneMotionBank(Bank):
    """Remembers every response alike."""

    def absorb_operators(self, operators: np.ndarray) -> None:
        pass  # solved once, at the end

    def absorb_response(self, response: np.ndarray) -> None:
        regime = self.regimes[0]
        regime.responses += 1
        self.responses[0] += (response - self.responses[0]) / regime.responses


def fit_model(
    takes: Sequence[Take],
    channels: Sequence[str],
    board: Plan,
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[ModelFile, list[str]]:
    """The model, and the labels that were left out for being too brief."""
    horizon, rate = board.horizon, board.rate
    target = roomy_forecaster(len(channels), horizon, rate)
    is_named = takes[0].labels is not None
    if not is_named:
        takes = _label_by_regime(takes, horizon, rate)
    motions = _stretches_by_label(takes)
    shortest = _MIN_WINDOWS * target.plan.window_rows * target.plan.decimation
    brief = [name for name, parts in motions.items() if max(map(len, parts)) < shortest]
    motions = {name: parts for name, parts in motions.items() if name not in brief}
    if not is_named:
        longest = sorted(motions, key=lambda name: -sum(map(len, motions[name])))
        # One slot of the board's bank is left for whatever else it meets.
        motions = {name: motions[name] for name in motions if name in longest[: board.regimes - 1]}
    _check_motions(list(motions), target.plan.regimes, shortest / rate)

    everything = np.concatenate([part for parts in motions.values() for part in parts])
    signature = target.parts.signature
    known = np.ma.masked_invalid(everything)
    signature.overall_mean[:] = known.mean(axis=0).filled(0)
    signature.overall_variance[:] = known.var(axis=0).filled(0)
    signature.hold_overall()
    done = 0
    for slot, (name, parts) in enumerate(motions.items()):
        _learn_motion(target, slot, parts, share=1 / len(motions))
        target.parts.bank.regimes[slot].name = name if is_named else ""
        done += sum(map(len, parts))
        advance(done / len(everything))
    return ModelFile.of(target, channels), brief if is_named else []


def _check_motions(names: list[str], room: int, seconds: float) -> None:
    if not names:
        raise ModecastError(f"no motion in the recordings lasts the {seconds:.3g} s a regime needs")
    if len(names) > room:
        raise ModecastError(f"there are {len(names)} labels, and a model holds {room}")
    for name in names:
        if len(name.encode()) > MAX_NAME_BYTES or not name.isprintable():
            raise ModecastError(
                f"the label {name[:30]!r} must be printable and at most {MAX_NAME_BYTES} bytes"
            )


def _label_by_regime(takes: Sequence[Take], horizon: int, rate: float) -> list[Take]:
    forecaster = roomy_forecaster(takes[0].values.shape[1], horizon, rate, experts="dmd")
    delay = 2 * forecaster.plan.window_rows * forecaster.plan.decimation
    labelled = []
    for take in takes:
        _feed_gap(forecaster)
        regimes = []
        for sample in take.values:
            forecaster.update(sample)
            regimes.append(str(forecaster.regime))
        # A change is noticed about two windows late.
        labels = regimes[delay:] + regimes[-1:] * min(delay, len(regimes))
        labelled.append(Take(take.values, np.array(labels)))
    return labelled


def _stretches_by_label(takes: Sequence[Take]) -> dict[str, list[np.ndarray]]:
    motions: dict[str, list[np.ndarray]] = {}
    for take in takes:
        assert take.labels is not None
        starts = np.flatnonzero(take.labels[1:] != take.labels[:-1]) + 1
        for start, stretch in zip([0, *starts], np.split(take.values, starts), strict=True):
            if label := str(take.labels[start]):
                motions.setdefault(label, []).append(stretch)
    return motions


def _feed_gap(forecaster: Forecaster) -> None:
    """Long enough that nothing is learnt across it."""
    plan = forecaster.plan
    for _ in range(round(plan.pace) + 2):
        forecaster.update([np.nan] * plan.channels)


def _learn_motion(target: Forecaster, slot: int, stretches: list[np.ndarray], share: float) -> None:
    """Fill a slot of the target's bank, and add `share` of its pooled moments."""
    plan = target.plan
    learner = roomy_forecaster(plan.channels, plan.horizon, plan.rate, experts="dmd")
    parts = learner.parts
    learnt = parts.bank = _OneMotionBank(learner.plan, parts.signature)
    collector = parts.tracker = _Collector(parts)
    parts.signature.overall_mean[:] = target.parts.signature.overall_mean
    parts.signature.overall_variance[:] = target.parts.signature.overall_variance
    parts.signature.hold_overall()
    operators = ((parts.shared, target.parts.shared), (parts.coupled, target.parts.coupled))
    for own, _ in operators:
        own.moments.keep = 1.0
    for stretch in stretches:
        _feed_gap(learner)
        learnt.stay = 0
        for sample in stretch:
            learner.update(sample)
    if not collector.windows:
        raise ModecastError("a motion in the recordings has too many missing values to learn from")

    lessons = max(1, sum(map(len, stretches)) / plan.lesson_period)
    for own, pooled in operators:
        own.gauge_noise()
        own.refit()
        # No heavier than a running forecaster's own, so that it adapts as quickly as ever.
        usual_lessons = 1 / (1 - pooled.moments.keep)
        pooled.moments.gram += own.moments.gram * share * min(1, usual_lessons / lessons)

    bank = target.parts.bank
    bank.operators[slot] = parts.operators
    bank.responses[slot] = learnt.responses[0]
    regime = bank.regimes[slot]
    regime.id, regime.windows = slot, len(collector.windows)
    regime.fits, regime.responses = FITS_REMEMBERED, learnt.regimes[0].responses
    _fit_gaussian(target, slot, np.array(collector.windows, float), learnt.energies[0])


def _fit_gaussian(target: Forecaster, slot: int, windows: np.ndarray, energy: np.ndarray) -> None:
    signature, bank = target.parts.signature, target.parts.bank
    bank.centres[slot], bank.energies[slot] = windows.mean(axis=0), energy
    gaps = np.maximum(windows, signature.floor) - np.maximum(bank.centres[slot], signature.floor)
    expected = np.diag(first_scatter(energy) * signature.says) * FIRST_SCATTER_WEIGHT
    covariance = (gaps.T @ gaps + expected) / (len(gaps) + FIRST_SCATTER_WEIGHT)
    bank.scatters[slot] = covariance.diagonal()
    bank.adopt(slot, floats(covariance[: bank.joint, : bank.joint]))
