"""One channel as trend + seasonal + autoregressive + noise."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from ..errors import ModecastError
from .statespace import State, System, companion

Z95 = 1.959964
PARTS = ("trend", "seasonal", "ar", "noise")
_TRENDS = {1: [[1.0]], 2: [[2.0, -1.0]]}
_HARMONICS = 6
# The prior variance of what nothing is known about, over the model's largest variance.
_UNKNOWN = 1e7
_ROUGHLY_KNOWN = 1e3
# Long series go by in blocks, each smoothed with a look ahead, so that memory stays fixed.
_BLOCK = 2500
_HEAD = 300
_LOOK_AHEAD = 1000
_MAX_LOOK_AHEAD = 10_000


class Estimate(NamedTuple):
    """Values, and their 95% interval."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Variances:
    """Of the shock that each part takes at each row.

    The shock of an order-2 trend bends it; `level` is a second one, which moves it as it is.
    """

    trend: float
    noise: float
    seasonal: float = 0.0
    ar: float = 0.0
    level: float = 0.0


@dataclass(frozen=True)
class Smoothed:
    """`estimate` is of the signal without noise, or of the sample itself where that is missing.

    `parts` add up to the series, and to the estimate where the series is missing.
    """

    estimate: Estimate
    parts: dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    """`trend` is its order, `period` is in rows, and `ar` holds coefficients, newest first.

    With `log`, the model is of the series' logarithm. `initial`, in each method, is the mean and
    covariance of the state at the first row; by default nothing is assumed about it.
    """

    trend: int
    variances: Variances
    period: float | None = None
    ar: tuple[float, ...] = ()
    log: bool = False

    def __post_init__(self) -> None:
        if self.trend not in _TRENDS:
            raise ModecastError(f"the trend's order must be 1 or 2, not {self.trend}")
        if self.period is not None and not 2 <= self.period < math.inf:
            raise ModecastError(f"the period must be at least 2 samples, not {self.period:g}")
        variances = astuple(self.variances)
        if not all(0 <= variance < math.inf for variance in variances) or not any(variances):
            raise ModecastError("variances must be finite, not negative, and not all 0")

    def filter(self, series: np.ndarray, initial: State | None = None) -> Estimate:
        """The signal at each row, from that row and those before it."""
        design = self._system().design[0]

        def signal(run: Any) -> list[np.ndarray]:
            return [design @ run.filtered_state, _along(design, run.filtered_state_cov)]

        return self._estimate(*self._run(series, initial, signal))

    def predict(self, series: np.ndarray, horizon: int) -> np.ndarray:
        """Row i holds the forecast of row i + horizon, from rows 0 to i."""
        system = self._system()
        ahead = system.design[0] @ np.linalg.matrix_power(system.transition, horizon)
        (means,) = self._run(series, None, lambda run: [ahead @ run.filtered_state])
        return np.where(np.isfinite(series).cumsum() > 0, self._outward(means), np.nan)

    def forecast(self, series: np.ndarray, steps: int, initial: State | None = None) -> Estimate:
        """The `steps` samples that follow the series."""
        longer = np.append(series, np.full(steps, np.nan))
        said = self._run(longer, initial, lambda run: [run.forecasts, run.forecasts_error_cov[0]])
        return self._estimate(*said[:, len(series) :])

    def smooth(self, series: np.ndarray, initial: State | None = None) -> Smoothed:
        """Each row, from the rows on both sides of it."""
        system = self._system()
        design, noise = system.design[0], system.noise[0, 0]
        owners = np.repeat(range(3), [self.trend, len(self.seasons), len(self.ar)])
        readouts = design * (owners == np.arange(3)[:, None])

        def signal(run: Any) -> list[np.ndarray]:
            return [readouts @ run.smoothed_state, _along(design, run.smoothed_state_cov)]

        trend, seasonal, ar, variance = self._run(series, initial, signal, smooth=True)
        seen = np.isfinite(series)
        hidden = self._hidden_noise() / self._unit**2
        if hidden and noise:
            # White noise inside the autoregression is estimated as a multiple of the noise part.
            residue = np.where(seen, self._inward(series) - trend - seasonal - ar, 0.0)
            ar = ar - residue * hidden / noise
            precision = (noise - variance) / noise**2
            total = hidden + noise
            rest = total - total**2 * precision
            variance = np.where(seen, np.where(rest > 0, np.minimum(rest, total), total), variance)
        estimate = self._estimate(trend + seasonal + ar, variance + noise * ~seen)
        sums = [self._outward(trend), self._outward(trend + seasonal), estimate.value]
        steps = np.diff([*sums, np.where(seen, series, estimate.value)], axis=0, prepend=0)
        absent = {"seasonal": not self.period, "ar": not self.ar}
        parts = {key: step for key, step in zip(PARTS, steps, strict=True) if not absent.get(key)}
        return Smoothed(estimate, parts)

    def concentrated(self, series: np.ndarray, skipped: int) -> KalmanSmoother:
        """A filter that scores the rows after `skipped`, at the best multiple of the variances."""
        observed = self._inward(series)
        smoother = self._system().bind(observed, self._prior(observed))
        smoother.filter_concentrated, smoother.loglikelihood_burn = True, skipped
        return smoother

    def describe(self) -> str:
        parts = [f"order-{self.trend} trend"]
        parts += [f"period {self.period:.4g}"] if self.period else []
        parts += [f"AR({len(self.ar)})"] if self.ar else []
        return " + ".join(parts) + (", log scale" if self.log else "")

    @property
    def seasons(self) -> list[float]:
        return _seasons(self.period)

    @property
    def unknowns(self) -> int:
        """How many samples it takes to place the trend and the season."""
        return self.trend + len(self.seasons)

    @property
    def _unit(self) -> float:
        """statsmodels' tolerances are absolute, so it is given numbers near 1."""
        return math.sqrt(max(astuple(self.variances)))

    def _inward(self, series: np.ndarray) -> np.ndarray:
        series = np.where(np.isfinite(series), series, np.nan)
        if self.log and (series <= 0).any():
            raise ModecastError("the log scale needs values above 0")
        return (np.log(series) if self.log else series) / self._unit

    def _outward(self, values: np.ndarray) -> np.ndarray:
        values = values * self._unit
        return np.exp(np.minimum(values, 700)) if self.log else values

    def _estimate(self, mean: np.ndarray, variance: np.ndarray) -> Estimate:
        reach = Z95 * np.sqrt(np.maximum(variance, 0))
        return Estimate(*(self._outward(mean + side * reach) for side in (0, -1, 1)))

    def _system(self) -> System:
        transition, design, shocked = _structure(self.trend, self.period, self.ar)
        trend, noise, seasonal, ar, level = np.array(astuple(self.variances)) / self._unit**2
        shocks = np.diag(np.array([trend, seasonal, ar]) @ shocked)
        shocks[: self.trend, : self.trend] += level
        return System(transition, shocks, design[None], np.array([[noise]]))

    def _prior(self, observed: np.ndarray) -> State:
        mean = np.zeros(self.unknowns + len(self.ar))
        mean[: self.trend] = np.nan_to_num(observed[np.argmax(np.isfinite(observed))])
        covariance = _UNKNOWN * np.eye(len(mean))
        if self.ar:
            share = self.variances.ar / self._unit**2
            covariance[self.unknowns :, self.unknowns :] = share * _stationary(self.ar)
        return mean, covariance

    def _hidden_noise(self) -> float:
        """The floor of the autoregression's spectrum, which is white noise by another name."""
        response = np.fft.rfft([1, *np.negative(self.ar)], 1024)
        return self.variances.ar / float(np.abs(response).max()) ** 2

    def _run(
        self,
        series: np.ndarray,
        initial: State | None,
        read: Callable[[Any], list[np.ndarray]],
        smooth: bool = False,
    ) -> np.ndarray:
        """What `read` takes from statsmodels' results for each block: a column for each row."""
        observed, system = self._inward(series), self._system()
        state = self._prior(observed)
        if initial is not None:
            state = np.asarray(initial[0]) / self._unit, np.asarray(initial[1]) / self._unit**2
        seen = np.isfinite(observed).cumsum()
        if smooth and initial is None:
            # So wide a prior drowns the first smoothed variances in rounding error. It is used
            # only to find where to centre a narrower one.
            head = observed[: min(np.searchsorted(seen, _HEAD) + 1, _BLOCK)]
            centre = system.smooth(head, state).smoothed_state[: self.unknowns, 0]
            if np.isfinite(head).sum() > self.unknowns:
                state[0][: self.unknowns] = centre
                state[1][: self.unknowns] *= _ROUGHLY_KNOWN / _UNKNOWN
        pieces = []
        for start in range(0, len(observed), _BLOCK):
            stop = min(start + _BLOCK, len(observed))
            if smooth:
                end = min(
                    np.searchsorted(seen, seen[stop - 1] + _LOOK_AHEAD), stop + _MAX_LOOK_AHEAD
                )
                run = system.smooth(observed[start:end], state)
            else:
                run = system.bind(observed[start:stop], state).filter()
            rows = stop - start
            pieces.append(np.vstack(read(run))[:, :rows])
            state = run.predicted_state[:, rows].copy(), run.predicted_state_cov[..., rows].copy()
            # It holds a dozen covariances for each row, so it goes before the next is made.
            del run
        return np.hstack(pieces)


def _along(design: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    return design @ (design @ covariances.T).T


def _seasons(period: float | None) -> list[float]:
    """The angle per row of each seasonal state. The wave of period 2 needs only one state."""
    if not period:
        return []
    cycles = [harmonic / period for harmonic in range(1, min(int(period / 2), _HARMONICS) + 1)]
    return [2 * math.pi * cycle for cycle in cycles for _ in range(1 if cycle == 0.5 else 2)]


@lru_cache(maxsize=16)
def _structure(
    trend: int, period: float | None, ar: tuple[float, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The transition, the design, and for each of the three parts the states that it shocks."""
    blocks, angles = [companion(np.array(_TRENDS[trend]))], _seasons(period)
    for angle in dict.fromkeys(angles):
        cos, sin, size = math.cos(angle), math.sin(angle), angles.count(angle)
        blocks.append(np.array([[cos, sin], [-sin, cos]])[:size, :size])
    blocks += [companion(np.array([ar]))] if ar else []
    design = np.concatenate([np.eye(len(block))[0] for block in blocks])
    shocked, first_ar = np.zeros((3, len(design))), trend + len(angles)
    shocked[0, 0] = shocked[1, trend:first_ar] = shocked[2, first_ar : first_ar + 1] = 1
    return linalg.block_diag(*blocks), design, shocked


@lru_cache(maxsize=16)
def _stationary(ar: tuple[float, ...]) -> np.ndarray:
    shock = np.diag(np.eye(len(ar))[0])
    return linalg.solve_discrete_lyapunov(companion(np.array([ar])), shock, method="bilinear")
