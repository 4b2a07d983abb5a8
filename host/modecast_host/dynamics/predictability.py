"""One channel alone: its embedding dimension, how far it can be forecast, and its nonlinearity."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from .embedding import complete_rows, embed, shifted, thinned
from .neighbours import Neighbours, TooFewPointsError, find_neighbours
from .projection import Projection, correlation, local_fits

MAX_DIMENSION = 10
MIN_POINTS = 20
THETAS = (0.0, 0.1, 0.3, 0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0)
USEFUL_SKILL = 0.5

# These bound the cost, however long the recording.
LIBRARY_ROWS = 12_000
SCORED_ROWS = 1000
_SMAP_LIBRARY_ROWS = 3000
_SMAP_ROWS = 600

_HORIZONS = 16
_RECENT_SECONDS = 2
_RECENT_ROWS = 20, 2000
_NONLINEAR_GAIN = 0.02
_NONLINEAR_P = 0.01
# Below this a fit is nearly global, and gains only by discounting outliers.
_NONLINEAR_THETA = 0.5
_STRETCHES = 30


@dataclass(frozen=True)
class Channel:
    """A series with a mean of 0 and a standard deviation of 1, and how to embed it."""

    series: np.ndarray
    lag: int
    exclusion: int
    segments: np.ndarray | None
    detrended: bool

    def points(self, dimension: int) -> np.ndarray:
        return embed(self.series, dimension, self.lag, self.segments)

    def ahead(self, steps: int) -> np.ndarray:
        return shifted(self.series, steps, self.segments)

    def neighbours(self, points: np.ndarray, usable: np.ndarray) -> Neighbours:
        library, rows = thinned(usable, LIBRARY_ROWS), thinned(usable, SCORED_ROWS)
        return find_neighbours(points, library, rows, self.exclusion)


@dataclass(frozen=True)
class Reach:
    """Per horizon: skill, and RMSE over that of the better naive forecast."""

    horizons: list[int]
    skill: list[float]
    error_over_naive: list[float]
    useful: int


@dataclass(frozen=True)
class Nonlinearity:
    """`gain` is the share of the linear fit's mean error that the best `theta` removes."""

    skill: list[float]
    theta: float
    gain: float
    p: float
    nonlinear: bool
    best: Projection


def skill_by_dimension(channel: Channel, dimensions: range) -> dict[int, float]:
    """Simplex skill one lag ahead, on the same rows for each dimension that the data can bear."""
    outcome = channel.ahead(channel.lag)
    points = channel.points(dimensions[-1])
    known = np.isfinite(channel.series).sum()
    for top in reversed(dimensions):
        usable = complete_rows(points[:, :top], outcome)
        if top == dimensions[0] or len(usable) >= max(MIN_POINTS, top**2, known / 4):
            break
    if len(usable) < MIN_POINTS:
        raise TooFewPointsError
    skills = {}
    for dimension in range(dimensions[0], top + 1):
        found = channel.neighbours(points[:, :dimension], usable)
        skills[dimension] = float(correlation(found.project(outcome), outcome[found.rows]))
    return skills


def best_dimension(skills: dict[int, float]) -> int:
    """The smallest that is as good as any, give or take a fiftieth of what is left unexplained."""
    best = max(skills.values())
    return min(key for key, skill in skills.items() if skill >= best - 0.02 * (1 - best) - 1e-3)


def reach(channel: Channel, dimension: int, rate: float | None, furthest: int) -> Reach:
    points = channel.points(dimension)
    found = channel.neighbours(points, complete_rows(points, channel.ahead(1)))
    window = int(np.clip(_RECENT_SECONDS * (rate or 0), *_RECENT_ROWS))
    naive = channel.series[found.rows], _recent_mean(channel.series, found.rows, window)
    horizons = np.unique(np.geomspace(1, furthest, _HORIZONS).round().astype(int)).tolist()
    skills, ratios, useful, fading = [], [], 0, False
    for horizon in horizons:
        outcome = channel.ahead(horizon)
        predicted, observed = found.project(outcome), outcome[found.rows]
        known = np.isfinite(predicted + observed)
        if known.sum() < MIN_POINTS / 2:
            break
        error, hold, mean = (
            float(np.linalg.norm((guess - observed)[known])) + 1e-9 for guess in (predicted, *naive)
        )
        skills.append(float(correlation(predicted, observed)))
        ratios.append(error / min(hold, mean))
        # Holding wins at first on a smooth signal, and again at each whole period.
        fading = fading or skills[-1] < USEFUL_SKILL or error > mean
        if not fading and error < hold:
            useful = horizon
    return Reach(horizons[: len(skills)], skills, ratios, useful)


def _recent_mean(series: np.ndarray, rows: np.ndarray, window: int) -> np.ndarray:
    total, count = (
        np.append(0, np.cumsum(terms)) for terms in (np.nan_to_num(series), np.isfinite(series))
    )
    start = np.maximum(rows + 1 - window, 0)
    return (total[rows + 1] - total[start]) / (count[rows + 1] - count[start])


def nonlinearity(channel: Channel, dimension: int) -> Nonlinearity:
    """Nonlinear if local fits beat the global one by a margin that holds along the recording."""
    points, outcome = channel.points(dimension), channel.ahead(channel.lag)
    usable = complete_rows(points, outcome)
    library, rows = thinned(usable, _SMAP_LIBRARY_ROWS), thinned(usable, _SMAP_ROWS)
    fits = local_fits(points, outcome, library, rows, channel.exclusion, THETAS)
    errors = np.abs([fit.predicted - fit.observed for fit in fits])
    errors = errors[:, np.isfinite(errors).all(axis=0)]
    if errors.shape[1] < MIN_POINTS:
        raise TooFewPointsError
    best = int(np.argmin(errors.mean(axis=1)))
    saved = errors[0] - errors[best]
    # The floor keeps rounding error in an exactly linear series from counting as a gain.
    gain = float(saved.mean() / max(errors[0].mean(), 1e-3))
    # Errors close in time are alike, so the test is on the means of stretches.
    means = np.array([part.mean() for part in np.array_split(saved, min(_STRETCHES, len(saved)))])
    t = means.mean() / max(means.std(ddof=1), 1e-12) * np.sqrt(len(means))
    p = float(stats.t.sf(t, len(means) - 1))
    nonlinear = gain >= _NONLINEAR_GAIN and p <= _NONLINEAR_P and THETAS[best] >= _NONLINEAR_THETA
    return Nonlinearity([fit.skill for fit in fits], THETAS[best], gain, p, nonlinear, fits[best])
