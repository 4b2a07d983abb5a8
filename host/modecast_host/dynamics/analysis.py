"""The whole analysis of a recording, and the advice that follows from it."""

import statistics
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ..errors import ModecastError
from ..numerics.arrays import as_table
from ..numerics.threads import one_thread
from . import predictability
from .crossmap import Cause, Effect, Link, unless_echo
from .embedding import complete_rows, embed, shifted, thinned, time_scales
from .neighbours import TooFewPointsError, find_neighbours
from .predictability import MAX_DIMENSION, THETAS, Channel, Nonlinearity, Reach
from .projection import correlation
from .views import multiview

MIN_ROWS = 30
MAX_ROWS = 1_000_000
_FURTHEST_SECONDS = 4
_FURTHEST_LAGS = 20
_JOINT_COORDINATES = 12
_SAME_SIGNAL = 0.98
_LISTED_COEFFICIENTS = 50
_TREND_SHARE = 0.6


@dataclass(frozen=True)
class Findings:
    """What one channel shows alone."""

    channel: Channel
    skill_by_dimension: dict[int, float]
    dimension: int
    reach: Reach
    nonlinearity: Nonlinearity

    def summary(self) -> dict[str, Any]:
        reach, test = self.reach, self.nonlinearity
        assert test.best.coefficients is not None
        listed = thinned(complete_rows(test.best.coefficients), _LISTED_COEFFICIENTS)
        return {
            "embedding_dimension": self.dimension,
            "lag": self.channel.lag,
            "exclusion_radius": self.channel.exclusion,
            "detrended": self.channel.detrended,
            "skill": self.skill_by_dimension[self.dimension],
            "useful_horizon": reach.useful,
            "nonlinear": test.nonlinear,
            "theta": test.theta,
            "nonlinear_gain": test.gain,
            "nonlinear_p": test.p,
            "skill_by_dimension": _keyed(self.skill_by_dimension, self.skill_by_dimension.values()),
            "skill_by_horizon": _keyed(reach.horizons, reach.skill),
            "error_over_naive_by_horizon": _keyed(reach.horizons, reach.error_over_naive),
            "skill_by_theta": _keyed(THETAS, test.skill),
            "coefficients": _keyed(test.best.rows[listed], test.best.coefficients[listed].tolist()),
        }


def _keyed(keys: Any, values: Any) -> dict[str, Any]:
    return {f"{key:.10g}": value for key, value in zip(keys, values, strict=False)}


@dataclass(frozen=True)
class Analysis:
    """`links` is keyed by (from, to). `skipped` and `dropped` give a reason for each channel."""

    rows: int
    rate: float | None
    channels: dict[str, Findings]
    skipped: dict[str, str]
    links: dict[tuple[str, str], Link]
    embeddings: dict[str, dict[str, float]]

    @property
    def causes(self) -> list[tuple[str, str]]:
        return [pair for pair, link in self.links.items() if link.causal]

    @property
    def dropped(self) -> dict[str, str]:
        useful = {name: found.reach.useful for name, found in self.channels.items()}
        drivers = {cause for cause, effect in self.causes if useful[effect]}
        reasons, kept = dict(self.skipped), dict[str, np.ndarray]()
        for name in sorted(useful, key=lambda name: -useful[name]):
            series = self.channels[name].channel.series
            twins = (key for key in kept if abs(correlation(series, kept[key])) >= _SAME_SIGNAL)
            if not useful[name] and name not in drivers:
                reasons[name] = "has no useful horizon and drives no channel that has one"
            elif (twin := next(twins, None)) is not None:
                reasons[name] = f"repeats {twin}"
            else:
                kept[name] = series
        return reasons

    def advice(self) -> dict[str, Any]:
        """The horizon, in samples, is one that half of the predictable channels reach."""
        dropped = self.dropped
        keep = [name for name in self.channels if name not in dropped]
        reached = [useful for name in keep if (useful := self.channels[name].reach.useful)]
        horizon = statistics.median_low(reached) if reached else 0
        seconds = horizon / self.rate if self.rate else None
        return {"horizon": horizon, "horizon_seconds": seconds, "keep": keep, "drop": dropped}

    def summary(self) -> dict[str, Any]:
        return {
            "rows": self.rows,
            "rate": self.rate,
            "channels": {
                name: found.summary() | {"skill_by_embedding": self.embeddings.get(name)}
                for name, found in self.channels.items()
            },
            "skipped": self.skipped,
            "causes": [list(pair) for pair in self.causes],
            "cross_maps": [
                {"from": cause, "to": effect, **asdict(link)}
                for (cause, effect), link in self.links.items()
            ],
            "advice": self.advice(),
        }


@one_thread
def analyze(
    values: np.ndarray,
    names: Sequence[str] | None = None,
    rate: float | None = None,
    *,
    splits: Sequence[int] = (),
    dimension: int | None = None,
    lag: int | None = None,
    exclusion: int | None = None,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> Analysis:
    """`values` has a column per channel, with NaN for missing; a segment starts at each split."""
    values, names = as_table(values, names, MIN_ROWS, MAX_ROWS)
    count = len(values)
    if outside := [row for row in splits if not 0 <= row < count]:
        raise ModecastError(f"cannot split at row {outside[0]}: the rows are 0 to {count - 1}")
    segments = np.searchsorted(sorted(splits), np.arange(count), "right") if len(splits) else None
    dimensions = range(dimension or 1, (dimension or MAX_DIMENSION) + 1)
    found, skipped = {}, {}
    for index, (name, series) in enumerate(zip(names, values.T, strict=True)):
        advance(index / len(names) / 2)
        known = series[np.isfinite(series)]
        if len(known) < MIN_ROWS or known.min() == known.max():
            skipped[name] = "has too few values" if len(known) < MIN_ROWS else "does not vary"
            continue
        series, detrended = _standardised(series / np.abs(known).max())
        own_lag, radius = time_scales(series, rate)
        radius = radius if exclusion is None else exclusion
        try:
            channel = Channel(series, lag or own_lag, radius, segments, detrended)
            found[name] = _examine(channel, dimensions, rate)
        except TooFewPointsError as error:
            skipped[name] = f"has {error}"
    if not found:
        reasons = "; ".join(f"{name} {reason}" for name, reason in skipped.items())
        raise ModecastError(f"there is nothing to analyse: {reasons}")
    links, embeddings = {}, {}
    if len(found) > 1:
        links = _links(found, seed, advance)
        with suppress(TooFewPointsError):
            embeddings = _compare_embeddings(found)
    return Analysis(count, rate, found, skipped, links, embeddings)


def _standardised(series: np.ndarray) -> tuple[np.ndarray, bool]:
    """Also removes a dominant straight line: what keeps rising never revisits a state."""
    rows, seen = np.arange(len(series)), np.isfinite(series)
    series = (series - np.nanmean(series)) / np.nanstd(series)
    rest = series - np.polyval(np.polyfit(rows[seen], series[seen], 1), rows)
    if 1e-20 < np.nanvar(rest) < 1 - _TREND_SHARE:
        return rest / np.nanstd(rest), True
    return series, False


def _examine(channel: Channel, dimensions: range, rate: float | None) -> Findings:
    skills = predictability.skill_by_dimension(channel, dimensions)
    dimension = predictability.best_dimension(skills)
    furthest = max(round(_FURTHEST_SECONDS * (rate or 0)), _FURTHEST_LAGS * channel.lag)
    reach = predictability.reach(channel, dimension, rate, min(furthest, len(channel.series) // 5))
    nonlinearity = predictability.nonlinearity(channel, dimension)
    return Findings(channel, skills, dimension, reach, nonlinearity)


def _links(
    found: dict[str, Findings], seed: int, advance: Callable[[float], None]
) -> dict[tuple[str, str], Link]:
    causes = {name: Cause(findings.channel, seed) for name, findings in found.items()}
    links: dict[tuple[str, str], Link] = {}
    for index, (name, findings) in enumerate(found.items()):
        advance((1 + index / len(found)) / 2)
        with suppress(TooFewPointsError):
            # One coordinate cannot hold both the channel and a cause of it.
            effect = Effect(findings.channel, max(2, findings.dimension), seed)
            links |= {(key, name): effect.link_from(causes[key]) for key in causes if key != name}
    return {pair: unless_echo(link, links.get(pair[::-1])) for pair, link in links.items()}


def _compare_embeddings(found: dict[str, Findings]) -> dict[str, dict[str, float]]:
    """Skill from a channel's own history, from all channels, and from views, on the same rows."""
    channels = [findings.channel for findings in found.values()]
    values = np.column_stack([channel.series for channel in channels])
    lag = statistics.median_low(channel.lag for channel in channels)
    exclusion, segments = max(channel.exclusion for channel in channels), channels[0].segments
    views = multiview(values, lag=lag, horizon=lag, exclusion=exclusion, segments=segments)
    outcomes, rows = shifted(values, lag, segments), views[0].rows

    def skills(points: np.ndarray) -> np.ndarray:
        usable = complete_rows(points, outcomes)
        library = thinned(usable, predictability.LIBRARY_ROWS)
        near = find_neighbours(points, library, np.intersect1d(rows, usable), exclusion)
        return np.array([correlation(near.project(one), one[near.rows]) for one in outcomes.T])

    joint = skills(embed(values, 2 if 2 * len(found) <= _JOINT_COORDINATES else 1, lag, segments))
    return {
        name: {
            "univariate": float(skills(findings.channel.points(findings.dimension))[index]),
            "multivariate": float(joint[index]),
            "multiview": views[index].skill,
        }
        for index, (name, findings) in enumerate(found.items())
    }
