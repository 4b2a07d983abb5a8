"""Fit a model: split the recordings into motions, and let one forecaster learn each."""

from collections.abc import Callable, Sequence

import numpy as np

from modecast import Forecaster
from modecast.guide import Guide
from modecast.model import MAX_NAME_BYTES
from modecast.naming import Namer
from modecast.plan import Plan
from modecast.regimes import FITS_REMEMBERED, WINDOWS_TO_SETTLE, Bank

from ..errors import ModecastError
from .files import ModelFile, roomy_forecaster
from .takes import Take

# Less than this, in windows of 1.5 s, does not make a regime.
_MIN_WINDOWS = 4


class _OneMotionBank(Bank):
    """Takes every window for the same regime, and remembers them all alike."""

    def __init__(self, forecaster: Forecaster) -> None:
        super().__init__(forecaster.plan, forecaster.parts.signature)
        self.windows: list[np.ndarray] = []
        self.features: list[np.ndarray] = []
        self._namer = Namer(forecaster.plan, self._signature, forecaster.parts.history.ring, [])

    def take_window(self) -> bool:
        self.windows.append(self._signature.latest.copy())
        self.features.append(self._namer.features())
        self.signatures[0] += (self.windows[-1] - self.signatures[0]) / len(self.windows)
        self.stay += 1
        return False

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
    done, features = 0, []
    for slot, (name, parts) in enumerate(motions.items()):
        features.append(_learn_motion(target, slot, parts, share=1 / len(motions)))
        target.parts.bank.regimes[slot].name = name if is_named else ""
        done += sum(map(len, parts))
        advance(done / len(everything))
    if is_named:
        _fit_namer(target, features)
    return ModelFile.of(target, channels), brief if is_named else []


def _fit_namer(target: Forecaster, features: list[np.ndarray]) -> None:
    parts = target.parts
    namer = Namer(target.plan, parts.signature, parts.history.ring, list(range(len(features))))
    namer.means[:] = [windows.mean(axis=0) for windows in features]
    # Half pooled: a few dozen windows say little about one motion's own variances.
    variances = np.array([windows.var(axis=0) for windows in features])
    namer.deviations[:] = np.sqrt((variances + variances.mean(axis=0)) / 2)
    parts.tracker.guide = Guide(parts, namer)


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
    delay = forecaster.plan.window_rows * forecaster.plan.decimation
    labelled = []
    for take in takes:
        _feed_gap(forecaster)
        regimes = []
        for sample in take.values:
            forecaster.update(sample)
            regimes.append(str(forecaster.regime))
        # A change is noticed about one window late.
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


def _learn_motion(
    target: Forecaster, slot: int, stretches: list[np.ndarray], share: float
) -> np.ndarray:
    """Fill a slot of the target's bank, and add `share` of its pooled moments.

    Returns the features of its windows, for the namer.
    """
    plan = target.plan
    learner = roomy_forecaster(plan.channels, plan.horizon, plan.rate, experts="dmd")
    parts = learner.parts
    learnt = parts.bank = _OneMotionBank(learner)
    parts.tracker.decide = learnt.take_window  # type: ignore[method-assign]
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
    if not learnt.windows:
        raise ModecastError("a motion in the recordings has too many missing values to learn from")

    lessons = max(1, sum(map(len, stretches)) / plan.lesson_period)
    for own, pooled in operators:
        own.gauge_noise()
        own.refit()
        # No heavier than a running forecaster's own, so that it adapts as quickly as ever.
        usual_lessons = 1 / (1 - pooled.moments.keep)
        pooled.moments.gram += own.moments.gram * share * min(1, usual_lessons / lessons)

    bank = target.parts.bank
    bank.signatures[slot] = learnt.signatures[0]
    bank.operators[slot] = parts.operators
    bank.responses[slot] = learnt.responses[0]
    parts.signature.overall_variance[:] = target.parts.signature.overall_variance
    distances = parts.signature.distances(learnt.signatures[0], np.array(learnt.windows))
    regime = bank.regimes[slot]
    regime.id, regime.scatter = slot, float(np.minimum(distances, 3 * np.median(distances)).mean())
    regime.windows = max(len(learnt.windows), WINDOWS_TO_SETTLE)
    regime.fits, regime.responses = FITS_REMEMBERED, learnt.regimes[0].responses
    return np.array(learnt.features)
