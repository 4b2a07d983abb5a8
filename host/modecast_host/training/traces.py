"""Replay stretches of recordings from a cold start, and record what the network would be shown."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modecast import Forecaster
from modecast.covariates import COMMON_COVARIATES, INPUTS, OWN_COVARIATES, Covariates, step_samples
from modecast.deep import LOADING_STAGE

START_SECONDS = 10
MIN_VARIANCE = 1e-12
# Samples per step whose forecasts are scored.
_DRAWS = 8
# A jump this far out is no Gaussian's, and would drown every other gradient.
_MAX_DEVIATIONS = 20.0
# No stretch counts for more than if the online forecast had left this share of its variance.
_MIN_ERROR = 0.02


class Trace(NamedTuple):
    """Steps down the first axis and series along the last, in each series' standard deviations.

    `inputs`, `target` and `weight` are of a few samples at which the step's loadings are in force.
    `target` is the online forecast's error there. `counted` marks the values whose likelihood is
    trained on.
    """

    own: np.ndarray
    common: np.ndarray
    values: np.ndarray
    level: np.ndarray
    seen: np.ndarray
    variance: np.ndarray
    counted: np.ndarray
    inputs: np.ndarray
    target: np.ndarray
    weight: np.ndarray

    @classmethod
    def join(cls, traces: "list[Trace]") -> "Trace":
        return cls(*(np.concatenate(arrays, axis=-1) for arrays in zip(*traces, strict=True)))


@dataclass
class Episode:
    """Rows before `first_scored` are context only."""

    values: np.ndarray
    rate: float
    horizon: int
    first_scored: int = 0


class _Recorder:
    """Stands where the deep expert would, and leaves the forecast as it is."""

    def __init__(self, forecaster: Forecaster, steps: int, random: np.random.Generator) -> None:
        self._parts = forecaster.parts
        self._covariates = Covariates(forecaster.parts)
        period, channels = self._covariates.period, forecaster.plan.channels
        delays = LOADING_STAGE + random.integers(period, size=(_DRAWS, steps)) if period > 1 else 0
        self.samples = (np.arange(steps) * period + np.atleast_2d(delays)).T
        self._draws: dict[int, list[tuple[int, ...]]] = {}
        for place, sample in np.ndenumerate(self.samples):
            self._draws.setdefault(int(sample), []).append(place)
        self.own = np.zeros((steps, OWN_COVARIATES, channels))
        self.common = np.zeros((steps, COMMON_COVARIATES, channels))
        self.inputs = np.zeros((*self.samples.shape, INPUTS, channels))
        self.online = np.zeros((*self.samples.shape, channels))
        self.values, self.level, self.seen, self.variance = np.zeros((4, steps, channels))
        self._no_change = np.zeros(channels)
        self._sample = -1
        self.max_rise, self.max_fall = self._parts.scale.max_rise, self._parts.scale.max_fall

    def amend(self, change: np.ndarray) -> None:
        parts, covariates = self._parts, self._covariates
        self._sample += 1
        step, phase = self._sample // covariates.period, covariates.follow(change)
        if not phase:
            covariates.measure()
            self.variance[step] = covariates.variance
            self.values[step], self.level[step] = parts.embedding.newest, parts.live.level
            self.seen[step] = [~parts.bridge.missing >> bit & 1 for bit in range(len(change))]
        if phase == 1 % covariates.period:
            covariates.publish()
            self.own[step], self.common[step] = covariates.own, covariates.common
        for place in self._draws.get(self._sample, ()):
            self.inputs[place] = covariates.inputs
            self.online[place] = change + parts.embedding.newest

    def file(self) -> None:
        self._covariates.file(self._no_change)


def record(episode: Episode, steps: int, seed: int) -> tuple[Trace, np.ndarray]:
    """The trace of the first `steps` steps, and the samples that each step is scored at."""
    values, horizon = episode.values, episode.horizon
    forecaster = Forecaster(values.shape[1], horizon, episode.rate)
    period = step_samples(forecaster.plan)
    said = forecaster.parts.deep = _Recorder(forecaster, steps, np.random.default_rng(seed))
    length = min(len(values), steps * period)
    for sample in values[:length]:
        forecaster.update(sample)

    known = np.ma.masked_invalid(values)
    deviation = known.std(axis=0).filled(0)
    # A channel that starts late restarts the expert, which a trace cannot show.
    usable = (deviation > 0) & (np.isnan(values[0]) <= np.isnan(values).all(axis=0)).all()
    unit = np.where(usable, deviation, 1)
    due = said.samples + horizon
    target = values[np.minimum(due, len(values) - 1)] - said.online
    is_scored = (said.samples < length) & (due < len(values)) & (due >= episode.first_scored)
    scored = is_scored[..., None] & ~np.isnan(target)
    target = np.where(scored, target, 0)

    weight = np.zeros_like(target)
    opening = round(START_SECONDS * forecaster.plan.pace) if period > 1 else 0
    is_early = (said.samples < opening)[..., None]
    for part, span in ((is_early, known[: opening + horizon]), (~is_early, known)):
        variance = span.var(axis=0).filled(0)
        chosen = scored & part & (variance > 0)
        if chosen.any():
            shares = chosen / np.where(variance > 0, variance, 1)
            weight += shares / max((shares * target**2).sum() / chosen.sum(), _MIN_ERROR)

    rows = np.arange(steps)[:, None] * period
    before = np.roll(said.variance, 1, axis=0)
    is_plausible = (said.values - said.level) ** 2 < _MAX_DEVIATIONS**2 * before
    counted = said.seen * is_plausible * (rows >= max(3 * period, episode.first_scored))
    origin = said.values[0]
    is_live = rows < length
    trace = Trace(
        own=said.own,
        common=said.common,
        values=(said.values - origin) / unit * is_live,
        level=(said.level - origin) / unit * is_live,
        seen=said.seen,
        variance=np.maximum(said.variance / unit**2, MIN_VARIANCE),
        counted=counted,
        inputs=said.inputs / unit,
        target=target / unit,
        weight=weight * unit**2,
    )
    return Trace(*(array[..., usable].astype(np.float32) for array in trace)), said.samples
