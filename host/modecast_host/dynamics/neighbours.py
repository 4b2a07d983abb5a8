"""The nearest neighbours of points, leaving out those that are merely near in time."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..errors import ModecastError

# Keeps an exact match from dividing by zero; in units of the points' spread.
_NEAREST = 1e-9


class TooFewPointsError(ModecastError):
    def __init__(self) -> None:
        super().__init__("too few complete rows for this embedding, horizon and exclusion radius")


@dataclass(frozen=True)
class Neighbours:
    """For each of `rows`, its neighbours' rows and their simplex weights."""

    rows: np.ndarray
    nearest: np.ndarray
    weights: np.ndarray

    def average(self, outcomes: np.ndarray) -> np.ndarray:
        """The weighted mean of `outcomes`, shaped like `nearest` on its last two axes."""
        known = np.isfinite(outcomes)
        total = np.einsum("...ij,ij->...i", np.where(known, outcomes, 0.0), self.weights)
        weight = np.einsum("...ij,ij->...i", known, self.weights)
        return total / np.where(weight > 0, weight, np.nan)

    def project(self, target: np.ndarray) -> np.ndarray:
        return self.average(target[self.nearest])


def find_neighbours(
    points: np.ndarray, library: np.ndarray, rows: np.ndarray, exclusion: int
) -> Neighbours:
    """One more neighbour than `points` has columns, each over `exclusion` rows away in time."""
    wanted = points.shape[1] + 1
    if len(library) <= wanted or not len(rows):
        raise TooFewPointsError
    tree = KDTree(points[library], leafsize=32, balanced_tree=False, compact_nodes=False)
    distances = np.full((len(rows), wanted), np.inf)
    nearest = np.zeros((len(rows), wanted), dtype=int)
    # Few points have all their neighbours in time among the nearest, so ask again for those only.
    pending, asked = np.arange(len(rows)), wanted + 1 + min(2 * exclusion, wanted)
    while len(pending):
        asked = min(asked, len(library))
        distance, index = tree.query(points[rows[pending]], asked)
        found = library[index]
        distance[np.abs(found - rows[pending, None]) <= exclusion] = np.inf
        order = np.argsort(distance, axis=1, kind="stable")[:, :wanted]
        distances[pending] = np.take_along_axis(distance, order, axis=1)
        nearest[pending] = np.take_along_axis(found, order, axis=1)
        if asked == len(library):
            break
        pending, asked = pending[np.isinf(distances[pending, -1])], 4 * asked
    floor = _NEAREST * float(np.max(tree.maxes - tree.mins)) or 1.0
    closest = np.clip(distances[:, :1], floor, np.finfo(float).max)
    return Neighbours(rows, nearest, np.exp(-distances / closest))
