"""Tell a clock's jitter and rounding from samples that were lost."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# A late timestamp is made up for within this many rows; a lost sample never is.
_REACH = 16
_LEAST = 0.6
_MAX_BUNCH = 32
# Within this share of the mean step, the median is the rate that the logger was set to.
_SAME_STEP = 0.0025
_MAX_COUNT = 2.0**53


@dataclass(frozen=True)
class Pace:
    """`step` is the time per sample. Only a step above `limit` can be a gap.

    It is one if the rows after it stay late by `least` samples or more, for `reach` rows.
    """

    step: float
    limit: float
    least: float = _LEAST
    reach: int = _REACH

    def missing(self, times: np.ndarray) -> np.ndarray:
        """How many samples were lost between each row and the next."""
        steps = np.diff(times)
        missing = np.zeros(len(steps), dtype=np.int64)
        after = np.flatnonzero(steps > self.limit) + 1
        if len(after):
            lateness = (times - times[0]) / self.step - np.arange(len(times))
            ahead = sliding_window_view(np.pad(lateness, (0, self.reach), "edge"), self.reach)
            before = np.maximum(np.concatenate([[0], after[:-1]]), after - self.reach)
            rise = ahead[after].min(axis=1) - ahead[before].min(axis=1)
            most = steps[after - 1] / self.step - 1 + 1.5 * (self.least - _LEAST)
            count = np.minimum(rise, most).clip(0, _MAX_COUNT)
            missing[after - 1] = np.where(rise >= self.least, np.round(count), 0)
        return missing


def find_pace(times: np.ndarray) -> Pace | None:
    """None if the times move too seldom to tell."""
    steps = np.diff(times)
    moves = steps[steps > 0]
    if not len(moves):
        return None
    tick = float(np.median(moves))
    wide = steps[steps > 4 * tick]
    if len(wide) >= max(4, len(steps) / _MAX_BUNCH) and _is_regular(wide, steps):
        return _bunched(steps, float(np.median(wide)))
    if len(moves) < 0.95 * len(steps):
        return _bunched(steps, tick)
    # A first or last row with no time of its own repeats its neighbour's.
    first, last = np.flatnonzero(steps)[[0, -1]]
    steps, times = steps[first : last + 1], times[first : last + 2]
    jitter = 1.48 * float(np.median(abs(steps - tick)))
    limit = tick + max(tick / 2, 3 * jitter)
    pace = Pace(float(steps[abs(steps - tick) <= limit - tick].mean()), limit)
    mean = float(steps[pace.missing(times) == 0].mean())
    return replace(pace, step=tick if abs(tick / mean - 1) < _SAME_STEP else mean)


def rounded_pace(times: np.ndarray, pace: Pace) -> Pace | None:
    """The pace if the seeming gaps are only rounding, as in whole milliseconds at 800 Hz."""
    ticks = (times - times[0]) / pace.step
    steps = np.diff(ticks)
    doubled = np.count_nonzero(np.round(steps) == 2)
    if doubled < max(5, 0.02 * len(steps)) or abs(steps - np.round(steps)).max() > 0.01:
        return None
    # Rounding spaces the double steps evenly, and loss does not.
    spacing = np.diff(np.flatnonzero(np.round(steps) == 2))
    if np.mean(abs(spacing - spacing.mean()) < 1.05) < 0.95:
        return None
    return Pace(float(steps[steps < 2.5].mean()) * pace.step, 2.5 * pace.step)


def _is_regular(wide: np.ndarray, steps: np.ndarray) -> bool:
    """Whether the wide steps are a link's packets: alike, and taking up most of the time."""
    usual = np.median(wide)
    is_alike = np.median(abs(wide - usual)) < usual / 3
    return bool(is_alike and len(wide) * usual > 2 * steps[steps < wide.min()].sum())


def _bunched(steps: np.ndarray, tick: float) -> Pace | None:
    """Several rows share each tick of a coarse clock, or arrive in one packet."""
    edges = np.flatnonzero(steps > tick / 2)
    if len(edges) < 2:
        return None
    # From one tick to the next, so that the part ticks at both ends do not count.
    spans, rows = np.diff(np.cumsum(steps)[edges]), np.diff(edges)
    step = float(spans[spans < 2.5 * tick].sum() / max(1, rows[spans < 2.5 * tick].sum()))
    if not step:
        return None
    bunch = tick / step
    return Pace(step, 1.5 * tick, max(_LEAST, 0.75 * bunch), max(_REACH, round(3 * bunch)))
