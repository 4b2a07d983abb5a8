"""Convergent cross mapping: a cause leaves its trace in the history of its effect."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import stats

from ..numerics.rhythm import find_rhythm
from .embedding import complete_rows, moved, take, thinned
from .neighbours import Neighbours, TooFewPointsError, find_neighbours
from .predictability import LIBRARY_ROWS, MIN_POINTS, Channel
from .projection import Projection, Rows, correlation, simplex

_SCORED_ROWS = 500
_LIBRARY_SIZES = 8
_DRAWS = 4
# In lags. A cause is recovered best from before the present, and an effect from after it.
_BEFORE = (0, -1, -2)
_AFTER = (1, 2)
_SURROGATES = 199
# If this many of the first few surrogates do as well, the rest could not change the verdict.
_FIRST_SURROGATES = 29
_ENOUGH_RIVALS = 3
_MIN_SKILL = 0.1
_CONVERGENCE_P = 0.05
_SURROGATE_P = 0.01
_CLEAR_FADE = 0.1


@dataclass(frozen=True)
class Link:
    """The evidence that one channel drives another.

    `delay` is in rows. `fade` is the skill lost in recovering the cause's next row instead.
    """

    library_sizes: list[int]
    skill: list[float]
    delay: int
    fade: float
    kendall_tau: float
    kendall_p: float
    fisher_z: float
    fisher_p: float
    converges: bool
    cause_leads: bool
    surrogate_p: float | None
    causal: bool


def cross_map(
    cause: np.ndarray,
    effect: np.ndarray,
    dimension: int,
    *,
    lag: int = 1,
    delay: int = 0,
    library: Rows = None,
    exclusion: int = 0,
    segments: np.ndarray | None = None,
) -> Projection:
    """Recover `cause`, as it was `delay` rows earlier, from the history of `effect`."""
    return simplex(
        effect,
        dimension,
        lag=lag,
        horizon=-delay,
        target=cause,
        library=library,
        exclusion=exclusion,
        segments=segments,
    )


def unless_echo(link: Link, reverse: Link | None) -> Link:
    """A delayed copy maps well both ways, but only the original tells the other's next row."""
    if not (link.causal and reverse and reverse.causal):
        return link
    mirrored = link.skill[-1] >= 0.8 * reverse.skill[-1]
    if mirrored and reverse.fade >= max(_CLEAR_FADE, 5 * link.fade):
        return replace(link, cause_leads=False, causal=False)
    return link


class Cause:
    """A series, and surrogates of it: its steady rhythm stays, and the rest is moved in time."""

    def __init__(self, channel: Channel, seed: int) -> None:
        self.series = channel.series
        count = len(self.series)
        margin = min(count // 4, max(channel.exclusion, 3 * channel.lag) + 1)
        # Shifts past `count` read the rest backwards, which doubles a short series' choice.
        shifts = np.append(np.arange(margin, count - margin), np.arange(2 * count, 3 * count))
        random = np.random.default_rng(seed)
        self._shifts = random.choice(shifts, min(_SURROGATES, len(shifts)), replace=False)

    @cached_property
    def _parts(self) -> tuple[np.ndarray, np.ndarray]:
        wave = find_rhythm(self.series).wave
        rest = self.series - wave
        return wave, np.concatenate([rest, rest, rest[::-1], rest[::-1]])

    def surrogates(self, rows: np.ndarray, which: slice) -> np.ndarray:
        """Some surrogates' values at `rows`, along a new first axis."""
        wave, rest = self._parts
        return take(wave, rows) + rest[np.add.outer(self._shifts[which], rows)]


class Effect:
    """A channel's neighbours in libraries of growing size, which serve every possible cause."""

    def __init__(self, channel: Channel, dimension: int, seed: int) -> None:
        self._channel = channel
        self._before = [lags * channel.lag for lags in _BEFORE]
        points = channel.points(dimension)
        usable = complete_rows(points)
        if len(usable) < max(MIN_POINTS, 2 * (dimension + 2)):
            raise TooFewPointsError
        rows, library = thinned(usable, _SCORED_ROWS), thinned(usable, LIBRARY_ROWS)
        sizes = np.geomspace(dimension + 2, len(library), _LIBRARY_SIZES)
        self._sizes = np.unique(sizes.round().astype(int)).tolist()
        random = np.random.default_rng(seed)
        self._full = find_neighbours(points, library, rows, channel.exclusion)
        self._partial = [
            [
                find_neighbours(points, random.permutation(library)[:size], rows, channel.exclusion)
                for _ in range(_DRAWS)
            ]
            for size in self._sizes[:-1]
        ]

    def link_from(self, cause: Cause) -> Link:
        offsets = {*self._before, 1, *(lags * self._channel.lag for lags in _AFTER)}
        by_offset = {steps: self._skill(cause, self._full, steps) for steps in offsets}
        offset = max(self._before, key=by_offset.__getitem__)
        best = by_offset[offset]
        skill = [
            float(np.mean([self._skill(cause, found, offset) for found in draws]))
            for draws in self._partial
        ] + [best]
        tau, kendall_p = 0.0, 1.0
        if np.ptp(skill) > 0:
            tau, kendall_p = stats.kendalltau(self._sizes, skill, alternative="greater")
        first, last = np.arctanh(np.clip([skill[0], best], -1 + 1e-12, 1 - 1e-12))
        z = float((last - first) * np.sqrt((len(self._full.rows) - 3) / 2))
        fisher_p = float(stats.norm.sf(z))
        converges = bool(max(kendall_p, fisher_p) <= _CONVERGENCE_P and best >= _MIN_SKILL)
        leads = all(best >= by_offset[lags * self._channel.lag] for lags in _AFTER)
        p = self._surrogate_p(cause, best) if converges and leads else None
        return Link(
            library_sizes=self._sizes,
            skill=skill,
            delay=-offset,
            fade=best - by_offset[1],
            kendall_tau=float(tau),
            kendall_p=float(kendall_p),
            fisher_z=z,
            fisher_p=fisher_p,
            converges=converges,
            cause_leads=leads,
            surrogate_p=p,
            causal=p is not None and p <= _SURROGATE_P,
        )

    def _moved(self, found: Neighbours, steps: int) -> tuple[np.ndarray, np.ndarray]:
        channel = self._channel
        how = steps, len(channel.series), channel.segments
        return moved(found.nearest, *how), moved(found.rows, *how)

    def _skill(self, cause: Cause, found: Neighbours, steps: int) -> float:
        nearest, rows = self._moved(found, steps)
        recovered = found.average(take(cause.series, nearest))
        return float(correlation(recovered, take(cause.series, rows)))

    def _surrogate_p(self, cause: Cause, skill: float) -> float:
        rivals = self._rivals(cause, skill, slice(_FIRST_SURROGATES))
        if rivals.sum() < _ENOUGH_RIVALS:
            rivals = np.append(rivals, self._rivals(cause, skill, slice(_FIRST_SURROGATES, None)))
        return float((1 + rivals.sum()) / (1 + len(rivals)))

    def _rivals(self, cause: Cause, skill: float, which: slice) -> np.ndarray:
        """True for each surrogate that does as well, at its own best offset as the series did."""
        skills = []
        for steps in self._before:
            nearest, rows = self._moved(self._full, steps)
            recovered = self._full.average(cause.surrogates(nearest, which))
            skills.append(correlation(recovered, cause.surrogates(rows, which)))
        # A series that is all rhythm equals its surrogates, but for rounding.
        return np.max(skills, axis=0) >= skill - 1e-4
