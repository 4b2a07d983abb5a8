"""Fill a recording's gaps, by whichever method does better on trial gaps cut from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..tables import runs
from .joint import MAX_CHANNELS, MAX_GAP, JointFiller
from .model import Estimate, Model

_TRIAL_GAPS = 20, 150
_TRIAL_ROWS = 30_000
# Rows of recording for each trial gap, as a multiple of the gap's length, and at least.
_TRIAL_SPACING = 8
_MIN_SPACING = 40
_COVERAGE = 0.95


@dataclass(frozen=True)
class Trial:
    """How the filling did on known values cut out in gaps like the recording's own.

    `widening` is the factor on the intervals that made them cover 95% of those values.
    """

    gaps: int
    joint: bool
    error_over_linear: float
    widening: float


def fill(
    values: np.ndarray, models: Sequence[Model], separate: Estimate, joint: bool
) -> tuple[Estimate, Trial | None]:
    """`separate` is what each channel's own model makes of it. Only the gaps' cells are meant."""
    missing = np.isnan(values)
    rehearsal = _rehearse(values, models, joint) if missing.any() else None
    if rehearsal is None:
        return separate, None
    trial, separate_widening = rehearsal
    best = _widened(separate, separate_widening)
    if trial.joint:
        best = _jointly(values, best, _any_in_row(missing), trial.widening)
    return best, trial


def side_by_side(estimates: Sequence[Estimate]) -> Estimate:
    return Estimate(*map(np.column_stack, zip(*estimates, strict=True)))


def _widened(estimate: Estimate, factor: float) -> Estimate:
    value, low, high = estimate
    return Estimate(value, value + factor * (low - value), value + factor * (high - value))


def _jointly(values: np.ndarray, draft: Estimate, wanted: np.ndarray, widening: float) -> Estimate:
    result = np.array(draft)
    # A channel that is mostly missing would leave the others no whole rows to learn from.
    usable = np.flatnonzero((np.isnan(values).mean(axis=0) < 0.5) & (_spread(values) > 0))
    for group in np.array_split(usable, math.ceil(len(usable) / MAX_CHANNELS) or 1):
        if not len(group):
            continue
        some = values[:, group]
        filler = JointFiller(some, np.where(np.isnan(some), draft.value[:, group], some))
        for start, stop in runs(_any_in_row(np.isnan(some))):
            if wanted[start:stop].any() and (estimate := filler.fill(start, stop)):
                result[:, start:stop, group] = _widened(estimate, widening)
    return Estimate(*result)


def _any_in_row(cells: np.ndarray) -> np.ndarray:
    return np.logical_or.reduce(cells, axis=1)


def _spread(values: np.ndarray) -> np.ndarray:
    return np.ma.masked_invalid(values - np.fmax.reduce(values)).std(axis=0).filled(0)


def _rehearse(
    values: np.ndarray, models: Sequence[Model], joint: bool
) -> tuple[Trial, float] | None:
    cells = _trial_cells(values)
    rows = np.flatnonzero(_any_in_row(cells))
    gaps = len(runs(_any_in_row(cells)))
    if gaps < _TRIAL_GAPS[0]:
        return None
    part = slice(max(0, rows[0] - MAX_GAP), rows[-1] + MAX_GAP)
    values, cells = values[part], cells[part]
    cut, spread = np.where(cells, np.nan, values), _spread(values)
    cells &= (spread > 0) & np.isfinite(cut).any(axis=0)
    if not cells.any():
        return None

    def error(guess: np.ndarray) -> float:
        return float(np.linalg.norm((guess - values)[cells] / spread[np.nonzero(cells)[1]]))

    def widening(estimate: Estimate) -> float:
        value, low, high = (one[cells] for one in estimate)
        miss = values[cells] - value
        room = np.where(miss > 0, high - value, value - low)
        return float(np.quantile(np.abs(miss) / np.maximum(room, 1e-100), _COVERAGE))

    pairs = zip(models, cut.T, strict=True)
    separate = side_by_side([model.smooth(series).estimate for model, series in pairs])
    options = [separate]
    if joint and not any(model.log for model in models):
        options.append(_jointly(cut, separate, _any_in_row(cells), 1.0))
    best = min(options, key=lambda estimate: error(estimate.value))
    ratio = error(best.value) / (error(_straight_lines(cut)) or math.inf)
    return Trial(gaps, best is not separate, ratio, widening(best)), widening(separate)


def _trial_cells(values: np.ndarray) -> np.ndarray:
    """Copies of the recording's own gaps, moved to places where the values are known."""
    missing = np.isnan(values)
    patchy = missing & (missing.mean(axis=0) < 0.5)
    shapes = [patchy[start:stop] for start, stop in runs(_any_in_row(patchy))]
    shapes = [shape[:MAX_GAP] for shape in shapes]
    cells = np.zeros_like(missing)
    if not shapes:
        return cells
    broken, random = _any_in_row(patchy), np.random.default_rng(0)
    span = min(len(values), _TRIAL_ROWS)
    first = (len(values) - span) // 2
    typical = np.mean([len(shape) for shape in shapes])
    spacing = round(max(_MIN_SPACING, _TRIAL_SPACING * typical, span / _TRIAL_GAPS[1]))
    if span / spacing < 1.5 * _TRIAL_GAPS[0]:
        spacing = round(max(_MIN_SPACING, _TRIAL_SPACING * typical) / 2)
    for slot in range(first + spacing, first + span - spacing, spacing):
        shape = shapes[random.integers(len(shapes))]
        margin = len(shape) // 2 + 1
        for start in slot + random.integers(spacing // 2, size=5):
            stop = start + len(shape)
            around = slice(max(0, start - margin), stop + margin)
            if stop < len(values) and not broken[around].any():
                cells[start:stop], broken[start:stop] = shape, True
                break
    return cells & ~missing


def _straight_lines(values: np.ndarray) -> np.ndarray:
    rows, lines = np.arange(len(values)), values.copy()
    for series in lines.T:
        if (seen := np.isfinite(series)).any():
            series[:] = np.interp(rows, rows[seen], series[seen])
    return lines
