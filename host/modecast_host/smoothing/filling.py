"""Fill a recording's gaps, by whichever method does better on trial gaps cut from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import runs
from .joint import MAX_CHANNELS, MAX_GAP, JointFiller
from .model import Estimate, Model

_TRIAL_GAPS = 12, 150
_ENOUGH_GAPS = 100
_MAX_ROUNDS = 8
_MIN_TRIAL_VALUES = 150
_TRIAL_ROWS = 400, 30_000
# Rows of recording for each trial gap, as a multiple of the gap's length, and at least.
_TRIAL_SPACING = 8
_MIN_SPACING = 40
_COVERAGE = 0.95
_CLEARLY = 0.98
# The joint method learns from whole rows, and needs this share of them.
_WHOLE_ROWS = 0.5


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
    joint = joint and 1 - _any_in_row(_patchy(values)).mean() >= _WHOLE_ROWS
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
    """The trial, and the widening for the channels' own models. None if there is no room."""
    if len(values) < _TRIAL_ROWS[0]:
        return None
    first = max(0, (len(values) - _TRIAL_ROWS[1]) // 2)
    shapes = _gap_shapes(values)
    values, random = values[first : first + _TRIAL_ROWS[1]], np.random.default_rng(0)
    spread, gaps, rounds = _spread(values), 0, []
    # A short recording has room for few gaps at once, so it is cut several times over.
    for _ in range(_MAX_ROUNDS):
        cells = _trial_cells(values, shapes, random) & (spread > 0)
        if not cells.any():
            continue
        if gaps and len(places := runs(_any_in_row(cells))) > _ENOUGH_GAPS - gaps:
            # The last round goes only as far as it must.
            end = places[_ENOUGH_GAPS - gaps, 0]
            values, cells = values[:end], cells[:end]
        cut = np.where(cells, np.nan, values)
        pairs = zip(models, cut.T, strict=True)
        separate = together = side_by_side([model.smooth(one).estimate for model, one in pairs])
        if joint and not any(model.log for model in models):
            together = _jointly(cut, separate, _any_in_row(cells), 1.0)
        guesses = np.array([*separate, *together, _straight_lines(cut)])
        rounds.append((guesses - values)[:, cells] / spread[np.nonzero(cells)[1]])
        if (gaps := gaps + len(runs(_any_in_row(cells)))) >= _ENOUGH_GAPS:
            break
    if gaps < _TRIAL_GAPS[0] or sum(cut.shape[1] for cut in rounds) < _MIN_TRIAL_VALUES:
        return None
    errors = np.hstack(rounds)
    alone, jointly, linear = errors[:3], errors[3:6], errors[6]
    # By mean error, so that one jolt in a trial gap does not decide.
    is_joint = bool(np.abs(jointly[0]).sum() < _CLEARLY * np.abs(alone[0]).sum())
    ratio = np.linalg.norm((jointly if is_joint else alone)[0]) / (np.linalg.norm(linear) or np.inf)
    widening = _widening(*(jointly[:, jointly[0] != alone[0]] if is_joint else alone))
    return Trial(gaps, is_joint, float(ratio), widening), _widening(*alone)


def _widening(value: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """Each is an estimate less the truth."""
    room = np.where(value < 0, high - value, value - low)
    return float(np.quantile(np.abs(value) / np.maximum(room, 1e-100), _COVERAGE))


def _gap_shapes(values: np.ndarray) -> list[np.ndarray]:
    patchy = _patchy(values)
    return [patchy[start:stop][:MAX_GAP] for start, stop in runs(_any_in_row(patchy))]


def _patchy(values: np.ndarray) -> np.ndarray:
    """The missing cells of the channels that are mostly there."""
    missing = np.isnan(values)
    return missing & (missing.mean(axis=0) < 0.5)


def _trial_cells(
    values: np.ndarray, shapes: list[np.ndarray], random: np.random.Generator
) -> np.ndarray:
    """Copies of the recording's own gaps, at places where the values are known."""
    cells, broken = np.zeros(values.shape, dtype=bool), _any_in_row(_patchy(values))
    if not shapes:
        return cells
    typical = np.median([len(shape) for shape in shapes])
    spacing = round(max(_MIN_SPACING, _TRIAL_SPACING * typical, len(values) / _TRIAL_GAPS[1]))
    for slot in range(spacing // 2, len(values) - spacing, spacing):
        shape = shapes[random.integers(len(shapes))]
        margin = len(shape) // 2 + 1
        for start in slot + random.integers(spacing, size=8):
            stop = start + len(shape)
            around = slice(max(0, start - margin), stop + margin)
            if stop < len(values) and not broken[around].any():
                cells[start:stop], broken[start:stop] = shape, True
                break
    return cells & np.isfinite(values)


def _straight_lines(values: np.ndarray) -> np.ndarray:
    rows, lines = np.arange(len(values)), values.copy()
    for series in lines.T:
        if (seen := np.isfinite(series)).any():
            series[:] = np.interp(rows, rows[seen], series[seen])
    return lines
