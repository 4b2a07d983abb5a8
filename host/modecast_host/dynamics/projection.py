"""Simplex projection and the S-map: two ways to forecast from similar moments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..errors import ModecastError
from .embedding import complete_rows, embed, shifted
from .neighbours import TooFewPointsError, find_neighbours

_CELLS_AT_ONCE = 250_000
_RIDGE = 1e-12

Rows = slice | Sequence[int] | np.ndarray | None


@dataclass(frozen=True)
class Projection:
    """What was `predicted` from each of `rows`, beside what was `observed`.

    The S-map adds `coefficients`: per row, the intercept and then one for each coordinate.
    """

    rows: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    coefficients: np.ndarray | None = None

    @property
    def skill(self) -> float:
        return float(correlation(self.predicted, self.observed))


def correlation(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pearson's, along the last axis, where both are known; 0 if either does not vary."""
    known = np.isfinite(first) & np.isfinite(second)
    count = np.maximum(known.sum(axis=-1, keepdims=True), 1)
    a, b = (
        np.where(known, side - np.where(known, side, 0.0).sum(-1, keepdims=True) / count, 0.0)
        for side in (first, second)
    )
    size = np.sqrt((a * a).sum(axis=-1) * (b * b).sum(axis=-1))
    return np.clip((a * b).sum(axis=-1) / np.where(size > 0, size, np.inf), -1, 1)


def simplex(
    values: np.ndarray,
    dimension: int,
    *,
    lag: int = 1,
    horizon: int = 1,
    target: np.ndarray | None = None,
    library: Rows = None,
    rows: Rows = None,
    exclusion: int = 0,
    segments: np.ndarray | None = None,
) -> Projection:
    """Forecast `target` (the first channel) from each of `rows`, by its neighbours in `library`."""
    points = embed(values, dimension, lag, segments)
    outcome, library, rows = prepare(points, target, horizon, library, rows, segments)
    neighbours = find_neighbours(points, library, rows, exclusion)
    return Projection(rows, neighbours.project(outcome), outcome[rows])


def smap(
    values: np.ndarray,
    dimension: int,
    theta: float,
    *,
    lag: int = 1,
    horizon: int = 1,
    target: np.ndarray | None = None,
    library: Rows = None,
    rows: Rows = None,
    exclusion: int = 0,
    segments: np.ndarray | None = None,
) -> Projection:
    """Like `simplex`, by a linear fit per row that favours near points more as `theta` grows."""
    points = embed(values, dimension, lag, segments)
    outcome, library, rows = prepare(points, target, horizon, library, rows, segments)
    return local_fits(points, outcome, library, rows, exclusion, [theta])[0]


def prepare(
    points: np.ndarray,
    target: np.ndarray | None,
    horizon: int,
    library: Rows,
    rows: Rows,
    segments: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's outcome, then the usable rows of `library` and of `rows`."""
    target = points[:, 0] if target is None else np.asarray(target, dtype=float)
    if target.shape != (len(points),):
        raise ModecastError("the target must have one value for each row")
    outcome = shifted(target, horizon, segments)

    def among(chosen: Rows, usable: np.ndarray) -> np.ndarray:
        return usable if chosen is None else np.intersect1d(np.arange(len(points))[chosen], usable)

    usable = complete_rows(points, outcome)
    return outcome, among(library, usable), among(rows, complete_rows(points))


def local_fits(
    points: np.ndarray,
    outcome: np.ndarray,
    library: np.ndarray,
    rows: np.ndarray,
    exclusion: int,
    thetas: Sequence[float],
) -> list[Projection]:
    """The S-map at each of `thetas`, which share the distances."""
    size = points.shape[1] + 1
    if len(library) <= size or not len(rows):
        raise TooFewPointsError
    known = points[library]
    centre, scale = known.mean(axis=0), float(known.std(axis=0).max()) or 1.0
    terms = np.column_stack([np.ones(len(known)), (known - centre) / scale, outcome[library]])
    # With every product of two terms at hand, all the normal equations are one matrix product.
    left, right = np.triu_indices(size + 1)
    products = terms[:, left] * terms[:, right]
    fits = np.full((len(thetas), len(rows), size), np.nan)
    batch = max(1, _CELLS_AT_ONCE // len(library))
    for start in range(0, len(rows), batch):
        some = rows[start : start + batch]
        apart = np.abs(some[:, None] - library) > exclusion
        distance = cdist(points[some], known) * apart
        usable = apart.sum(axis=1)
        distance /= np.maximum(distance.sum(axis=1) / np.maximum(usable, 1), 1e-300)[:, None]
        distance -= np.where(apart, distance, distance.max()).min(axis=1, keepdims=True)
        distance *= apart
        moments = np.empty((len(some), size + 1, size + 1))
        for index, theta in enumerate(thetas):
            # The weight exp(-theta d) multiplies both sides of the fit, so it enters squared.
            weights = np.exp(-2 * theta * distance) * apart
            moments[:, left, right] = moments[:, right, left] = weights @ products
            ridge = _RIDGE * np.maximum(moments[:, :1, :1], 1) * np.eye(size)
            fit = np.linalg.solve(moments[:, :-1, :-1] + ridge, moments[:, :-1, -1:])[..., 0]
            fits[index, start : start + batch] = np.where(usable[:, None] > size, fit, np.nan)
    fits[..., 1:] /= scale
    fits[..., 0] -= fits[..., 1:] @ centre
    return [
        Projection(rows, fit[:, 0] + (fit[:, 1:] * points[rows]).sum(axis=1), outcome[rows], fit)
        for fit in fits
    ]
