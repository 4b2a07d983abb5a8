"""Choose a channel's model by AIC, with its variances by maximum likelihood."""

from dataclasses import astuple, dataclass, replace
from itertools import product

import numpy as np
from scipy import optimize
from scipy.ndimage import uniform_filter1d
from statsmodels.tsa.statespace.kalman_filter import MEMORY_CONSERVE

from ..errors import ModecastError
from ..numerics.rhythm import find_rhythm
from .model import Model, Variances
from .statespace import lagged, stabilised

MIN_VALUES = 10
MAX_AR_ORDER = 64
_AUTOMATIC_AR_ORDER = 16
_ROWS_PER_COEFFICIENT = 10
# Up to here a series is searched thoroughly. Beyond, the likelihood is of a few stretches.
_SHORT = 600
_STRETCHES = 3
_STRETCH = 400
_MAX_STRETCH = 3000
_STRUCTURE_ROWS = 50_000
# Logarithms of each variance over the noise's.
_STARTS = {"trend": (-14, -7, -2, 3), "seasonal": (-9, -3, 1), "ar": (3, -1), "level": (1, -6)}
_BOUNDS = (-28.0, 10.0)
_SEASONAL_SHARE = 0.3
_LOG_RANGE = 2.0


@dataclass(frozen=True)
class Choices:
    """None leaves a choice to the data, and 0 leaves a part out.

    `variances` fixes those of the trend and the noise, in a model of these two parts alone.
    """

    trend: int | None = None
    period: float | None = None
    ar: int | None = None
    log: bool | None = None
    variances: tuple[float, float] | None = None


def fit(series: np.ndarray, choices: Choices | None = None) -> Model:
    choices = choices or Choices()
    series = np.where(np.isfinite(series), series, np.nan)
    known = series[np.isfinite(series)]
    if len(known) < MIN_VALUES:
        raise ModecastError(f"there are {len(known)} values; a model takes at least {MIN_VALUES}")
    if choices.log and known.min() <= 0:
        raise ModecastError(f"the log scale needs values above 0, and one is {known.min():g}")
    if choices.period and choices.period > len(series) / 1.5:
        raise ModecastError(f"{len(series)} rows are too few for a period of {choices.period:g}")
    if choices.variances:
        if choices.period or choices.ar:
            raise ModecastError("fixed variances are for a model of trend and noise alone")
        return Model(choices.trend or 2, Variances(*choices.variances), log=bool(choices.log))
    if known.min() == known.max():
        return Model(1, Variances(0, (1e-12 * (abs(known[0]) or 1)) ** 2))
    logs = [bool(choices.log)]
    if choices.log is None and len(series) <= _SHORT and 0 < _LOG_RANGE * known.min() < known.max():
        logs.append(True)
    shapes = [shape for log in logs for shape in _shapes(series, choices, log)]
    # Every model is judged on the same rows: those after any of them could find its footing.
    footing = max(shape.unknowns for shape in shapes)
    if len(known) < footing + MIN_VALUES / 2:
        raise ModecastError(f"{len(known)} values are too few for a season of that period")
    stretches = _stretches(series, max(shape.period or 0 for shape in shapes), footing)
    return min((_maximise(shape, stretches) for shape in shapes), key=lambda fitted: fitted[0])[1]


def _shapes(series: np.ndarray, choices: Choices, log: bool) -> list[Model]:
    """The models worth trying, with variances still to be found."""
    short = len(series) <= _SHORT
    series = series[np.argmax(np.isfinite(series)) :]
    series = np.log(series) if log else series
    period = _period(series[:_STRUCTURE_ROWS], short) if choices.period is None else choices.period
    periods = [period] if choices.period else dict.fromkeys([None, period or None])
    shapes = []
    for period in periods:
        blank = Model(1, Variances(1, 1), period, log=log)
        ar = _autoregression(_without_season(series, blank), choices.ar)
        for coefficients in [ar] if choices.ar else dict.fromkeys([(), ar]):
            trends = (1, 2) if short or not coefficients else (1,)
            for trend in trends if choices.trend is None else [choices.trend]:
                shapes.append(replace(blank, trend=trend, ar=coefficients))
    return shapes


def _period(series: np.ndarray, short: bool) -> float | None:
    if np.isfinite(series).sum() < 2 * MIN_VALUES:
        return None
    rhythm = find_rhythm(series)
    share = 1 - np.nanvar(series - rhythm.wave) / (np.nanvar(series) or 1)
    if not rhythm.frequencies or not (short or share >= _SEASONAL_SHARE):
        return None
    # The strongest line may be an overtone of another; both are known to a fraction of a cycle.
    strongest, blur = rhythm.frequencies[0], 0.25 / len(series)
    overtone = max(
        n for n in range(1, 7) for line in rhythm.frequencies if abs(strongest / n - line) < blur
    )
    period = float(overtone / strongest)
    return round(period) if abs(1 / round(period) - 1 / period) < blur / 2 else period


def _without_season(series: np.ndarray, model: Model) -> np.ndarray:
    rows, seen = np.arange(len(series)), np.isfinite(series)
    terms = [np.ones(len(rows)), rows / len(rows)]
    terms += [wave(angle * rows) for angle in set(model.seasons) for wave in (np.cos, np.sin)]
    known = np.column_stack(terms)[seen]
    rest = series.copy()
    rest[seen] -= known @ np.linalg.lstsq(known.T @ known, known.T @ rest[seen], rcond=1e-10)[0]
    return rest


def _autoregression(series: np.ndarray, order: int | None) -> tuple[float, ...]:
    """By least squares on the rows that are whole; an order of None is chosen by BIC."""
    if order is not None and not 0 <= order <= MAX_AR_ORDER:
        raise ModecastError(f"the autoregression's order must be from 0 to {MAX_AR_ORDER}")
    series = series[:_STRUCTURE_ROWS] / (np.nanmax(np.abs(series)) or 1)
    for top in range(_AUTOMATIC_AR_ORDER, 0, -1) if order is None else [order]:
        table = lagged(series, top) if 0 < top < len(series) else np.empty((0, 1))
        table = table[np.isfinite(table).all(axis=1)]
        if len(table) > top * (2 if order else _ROWS_PER_COEFFICIENT):
            break
    else:
        if order:
            raise ModecastError(f"there are too few unbroken rows for an AR part of order {order}")
        return ()
    if len(table) > _SHORT:
        # Calm stretches count as much as violent ones, as they do in the likelihood.
        energy = np.abs(uniform_filter1d((table[:, 1] - table[:, 0]) ** 2, _STRETCH // 4))
        table /= np.sqrt(energy / (energy.mean() or 1) + 0.02)[:, None]
    gram = table.T @ table + 1e-10 * len(table) * np.eye(top + 1)

    def solve(size: int) -> tuple[float, np.ndarray]:
        lags = slice(1, size + 1)
        coefficients = np.linalg.solve(gram[lags, lags], gram[lags, 0])
        left = max(gram[0, 0] - coefficients @ gram[lags, 0], 1e-300)
        return len(table) * np.log(left) + size * np.log(len(table)), coefficients

    best = min(map(solve, [order] if order else range(top + 1)), key=lambda pair: pair[0])[1]
    return tuple(stabilised(best[None], 0.999)[0].tolist()) if len(best) else ()


def _stretch_rows(period: float) -> int:
    return int(np.clip(4 * period, _STRETCH, _MAX_STRETCH))


def _stretches(series: np.ndarray, period: float, footing: int) -> list[tuple[np.ndarray, int]]:
    """Pieces of the series, each with the number of its first rows to leave unscored."""
    seen = np.flatnonzero(np.isfinite(series))
    size = _stretch_rows(period)
    groups = [seen]
    if len(seen) > _STRETCHES * size:
        starts = np.linspace(0, len(seen) - size, 2 * _STRETCHES + 1).astype(int)[1::2]
        lively = [seen[at : at + size] for at in starts if np.ptp(series[seen[at : at + size]])]
        first_move = max(0, int(np.argmax(np.diff(series[seen]) != 0)) - size // 2)
        groups = lively or [seen[first_move : first_move + size]]
    stretches = []
    for rows in groups:
        # A very long gap says no more than a long one.
        places = np.append(0, np.minimum(np.diff(rows), _MAX_STRETCH).cumsum())
        stretch = np.full(places[-1] + 1, np.nan)
        stretch[places] = series[rows]
        stretches.append((stretch, int(places[footing])))
    return stretches


def _maximise(shape: Model, stretches: list[tuple[np.ndarray, int]]) -> tuple[float, Model]:
    """The AIC and the model, at the best variances."""
    free = ["trend"] + ["seasonal"] * bool(shape.period) + ["ar"] * bool(shape.ar)
    free += ["level"] * (shape.trend == 2)
    scaled = [(np.log(values) if shape.log else values, skip) for values, skip in stretches]
    unit = float(np.nanstd(np.concatenate([values for values, _ in scaled])))
    # The trace of noise keeps the likelihood of an exact line or wave finite.
    jitter = np.random.default_rng(0).normal
    scaled = [(values / unit + jitter(0, 1e-7, len(values)), skip) for values, skip in scaled]
    scored = np.concatenate([values[skip:] for values, skip in stretches])
    scored = scored[np.isfinite(scored)]

    def model(ratios: np.ndarray) -> Model:
        *others, noise = np.exp(np.append(ratios, 0) - max(*ratios, 0)).tolist()
        variances = Variances(noise=noise, **dict(zip(free, others, strict=True)))
        return replace(shape, variances=variances, log=False)

    def cost(ratios: np.ndarray, among: list[tuple[np.ndarray, int]] = scaled) -> float:
        trial = model(ratios)
        total = sum(trial.concentrated(*stretch).loglike() for stretch in among)
        return -total / len(scored) if np.isfinite(total) else 1e6

    # The likelihood has flats and false summits, so climb from the best points of a grid.
    short = len(scored) <= _SHORT
    levels = [_STARTS[key][: 1 if key == "ar" and not short else None] for key in free]
    # One stretch is enough to rank them by.
    values, skip = scaled[len(scaled) // 2]
    middle = scaled if short else [(values[: skip + _stretch_rows(shape.period or 0)], skip)]
    grid = sorted(map(np.array, product(*levels)), key=lambda ratios: cost(ratios, middle))
    limits = {"ftol": 1e-6 if short else 1e-4, "eps": 1e-3, "maxfun": 150 if short else 40}
    climbs = [
        optimize.minimize(cost, start, bounds=[_BOUNDS] * len(free), options=limits)
        for start in grid[: 2 if short else 1]
    ]
    best = min(climbs, key=lambda climb: climb.fun)
    found = model(best.x)
    scale = unit**2 * np.mean(
        [found.concentrated(*one).filter(conserve_memory=MEMORY_CONSERVE).scale for one in scaled]
    )
    variances = Variances(*(float(scale * share) for share in astuple(found.variances)))
    stretching = np.log(scored).sum() if shape.log else 0.0
    deviance = 2 * (len(scored) * (best.fun + np.log(unit)) + stretching)
    parameters = len(free) + len(shape.ar) + shape.log
    return deviance + 2 * parameters, replace(shape, variances=variances)
