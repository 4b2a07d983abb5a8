"""Forecasts from several channels at once: one joint embedding, or the best of many small ones."""

import math
from itertools import combinations

import numpy as np

from .embedding import complete_rows, embed, shifted, thinned
from .neighbours import TooFewPointsError, find_neighbours
from .predictability import LIBRARY_ROWS, MIN_POINTS, SCORED_ROWS
from .projection import Projection, correlation

_TAPS = 3
_VIEWS = 50


def multiview(
    values: np.ndarray,
    dimension: int = 3,
    *,
    lag: int = 1,
    horizon: int = 1,
    exclusion: int = 0,
    segments: np.ndarray | None = None,
) -> list[Projection]:
    """For each channel, the mean forecast of the best views, which are picks of lagged channels.

    The views are ranked on one half of the rows to forecast the other half, and the reverse.
    """
    values = np.asarray(values, dtype=float).reshape(len(values), -1)
    points = embed(values, max(_TAPS, dimension), lag, segments)
    outcomes = shifted(values, horizon, segments)
    usable = complete_rows(points, outcomes)
    if len(usable) < MIN_POINTS:
        raise TooFewPointsError
    library, rows = thinned(usable, LIBRARY_ROWS), thinned(usable, SCORED_ROWS)
    forecasts = []
    for view in _views(values.shape[1], points.shape[1], dimension):
        found = find_neighbours(points[:, view], library, rows, exclusion)
        forecasts.append(found.average(np.moveaxis(outcomes[found.nearest], -1, 0)))
    early = np.arange(len(rows)) < len(rows) // 2
    projections = []
    for by_view, observed in zip(np.swapaxes(forecasts, 0, 1), outcomes[rows].T, strict=True):
        predicted = np.empty(len(rows))
        for half in (early, ~early):
            ranking = np.argsort(-correlation(by_view[:, ~half], observed[~half]))
            predicted[half] = by_view[ranking[: math.isqrt(len(ranking))]][:, half].mean(axis=0)
        projections.append(Projection(rows, predicted, observed))
    return projections


def _views(channels: int, coordinates: int, dimension: int) -> list[tuple[int, ...]]:
    """Each view holds the present value of some channel."""
    if math.comb(coordinates, dimension) <= 2 * _VIEWS:
        return [view for view in combinations(range(coordinates), dimension) if view[0] < channels]
    random = np.random.default_rng(0)
    views = set()
    for index in range(max(_VIEWS, 2 * channels)):
        present = index % channels
        others = random.choice(np.delete(np.arange(coordinates), present), dimension - 1, False)
        views.add(tuple(sorted([present, *others.tolist()])))
    return sorted(views)
