"""Fill a gap from all channels at once, and from other moments when the same motion was made.

Around the gap, the recording is a template plus a vector autoregression. The template is a blend
of the stretches that look most like the gap's two sides, so it serves as a season whose period
may wander.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve

from .model import Z95, Estimate
from .statespace import System, companion, lagged, stabilised

MIN_GAP = 2
MAX_GAP = 400
MAX_CHANNELS = 8
_STATES = 60
_MAX_ORDER = 16
# In rows: how the fit's weights fall with distance, and how many rows share a fit.
_MEMORY = 600
_TILE = 200
_ENERGY_ROWS = 64
_PENALTY = 3.0
_OWN_PENALTY = 0.1

_SEARCH = 3000
_SIDE = 16, 64
_LOOKALIKES = 60
_TEMPLATE_RIDGE = 1.5
_TEMPLATE_SHARE = 0.9


class JointFiller:
    """`draft` is `values` with every gap filled somehow. Every channel must vary."""

    def __init__(self, values: np.ndarray, draft: np.ndarray) -> None:
        self._centre, self._scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        self._values, self._draft = ((one - self._centre) / self._scale for one in (values, draft))
        self._broken = np.isnan(values).any(axis=1)
        self._order = min(_MAX_ORDER, _STATES // values.shape[1])
        steps = (np.diff(self._draft, axis=0, prepend=self._draft[:1]) ** 2).mean(axis=1)
        energy = np.abs(uniform_filter1d(steps, _ENERGY_ROWS))
        self._energy = energy + 0.02 * energy.mean()
        self._fitted: tuple[int, tuple[np.ndarray, np.ndarray] | None] = -1, None

    def fill(self, start: int, stop: int) -> Estimate | None:
        """None if the gap is too short, too long or too near an end for this method."""
        order, side = self._order, int(np.clip(stop - start, *_SIDE))
        if not MIN_GAP <= stop - start <= MAX_GAP or min(start, len(self._draft) - stop) < side:
            return None
        if self._fitted[0] != start // _TILE:
            self._fitted = start // _TILE, self._fit((start // _TILE) * _TILE + _TILE // 2)
        if self._fitted[1] is None:
            return None
        coefficients, shocks = self._fitted[1]
        channels, size = coefficients.shape
        around = slice(start - side, stop + side)
        level = self._level(start)
        template = level + _TEMPLATE_SHARE * (self._template(start, stop, side, level) - level)
        rest = self._draft[around] - template

        all_shocks = np.zeros((size, size))
        all_shocks[:channels, :channels] = shocks
        transition = companion(coefficients)
        system = System(transition, all_shocks, np.eye(channels, size), 1e-4 * shocks)
        before = rest[side - order : side][::-1].ravel()
        observed = (self._values[around] - template)[side : side + stop - start + order]
        run = system.smooth(observed, (transition @ before, all_shocks))
        mean = run.smoothed_state.T[:-order, :channels] + template[side:-side]
        variance = np.diagonal(run.smoothed_state_cov)[:-order, :channels]

        # The shocks are as large as they are just here, not as they are on average.
        near = slice(max(0, start - 3 * side), stop + 3 * side)
        table = lagged(self._draft[near] - level, order)
        errors = (table[:, :channels] - table[:, channels:] @ coefficients.T) ** 2
        rows = np.arange(len(errors)) + near.start + order
        weights = np.exp(-np.maximum(start - rows, rows - stop) / side) * ~self._broken[rows]
        local = (weights @ errors / np.diag(shocks) + 0.01) / (weights.sum() + 0.01)
        reach = Z95 * np.sqrt(np.maximum(variance, 0) * (0.7 * local + 0.3 * local.mean()))
        return Estimate(*(self._centre + self._scale * (mean + k * reach) for k in (0, -1, 1)))

    def _level(self, row: int) -> np.ndarray:
        return self._draft[max(0, row - _MEMORY // 4) : row + _MEMORY // 4].mean(axis=0)

    def _fit(self, row: int) -> tuple[np.ndarray, np.ndarray] | None:
        """Coefficients and the shocks' covariance, by weighted least squares near `row`."""
        order, channels = self._order, self._draft.shape[1]
        near = slice(max(0, row - 3 * _MEMORY), row + 3 * _MEMORY)
        table = lagged(self._draft[near] - self._level(row), order)
        rows = np.arange(len(table)) + near.start + order
        # Rows with a filled value in them count for little, and violent rows no more than calm.
        filled = lagged(self._broken[near], order).sum(axis=1)
        weights = np.exp(-np.abs(rows - row) / _MEMORY) / self._energy[rows] / (1 + 9 * filled)
        weights *= ~self._broken[rows]
        if np.count_nonzero(weights) < 3 * table.shape[1]:
            return None
        weights *= weights.sum() / (weights**2).sum()
        weighted = table * np.sqrt(weights)[:, None]
        gram = weighted.T @ weighted
        gram += (1e-9 * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
        past, link = gram[channels:, channels:], gram[channels:, :channels]

        def shocks(coefficients: np.ndarray) -> np.ndarray:
            errors = np.hstack([np.eye(channels), -coefficients])
            return errors @ gram @ errors.T / weights.sum()

        # Shrink distant lags and other channels the most.
        lags, sources = np.divmod(np.arange(len(past)), channels)
        penalty = _PENALTY * (1 + lags) * np.diag(shocks(np.linalg.solve(past, link).T))[sources]
        coefficients = np.array(
            [
                np.linalg.solve(
                    past + np.diag(penalty * np.where(sources == own, _OWN_PENALTY, 1)),
                    link[:, own],
                )
                for own in range(channels)
            ]
        )
        coefficients = stabilised(coefficients, 1.0)
        return coefficients, shocks(coefficients)

    def _template(self, start: int, stop: int, side: int, level: np.ndarray) -> np.ndarray:
        length, near = stop - start + 2 * side, slice(max(0, start - _SEARCH), stop + _SEARCH)
        library, here = self._draft[near] - level, self._draft[start - side : stop + side] - level
        fading = np.exp(-2 * np.arange(1, side + 1) / side)
        weights = np.concatenate([fading[::-1], np.zeros(stop - start), fading])[:, None]
        weights /= weights.sum()
        here = here - (weights * here).sum(axis=0)

        def slide(signal: np.ndarray, kernel: np.ndarray) -> np.ndarray:
            return fftconvolve(signal, kernel[::-1], "valid", axes=0)

        # The weighted distance to every stretch, each less its own level.
        levels = slide(library, weights)
        distance = slide(library**2, weights) - levels**2 - 2 * slide(library, weights * here)
        holes = slide(self._broken[near, None] * 1.0, np.ones((stop - start, 1)))[side:-side, 0]
        whole = np.flatnonzero(holes <= 0.2 * (stop - start))
        best = whole[np.argsort(distance.sum(axis=1)[whole])[:_LOOKALIKES]]
        if not len(best):
            return np.tile(level, (length, 1))
        stretches = sliding_window_view(library, length, axis=0)[best].transpose(0, 2, 1)
        stretches = stretches - levels[best, None]
        # Blend them so that their misfits cancel, trusting the worse ones less.
        misfits = ((stretches - here) * np.sqrt(weights)).reshape(len(best), -1)
        gram = misfits @ misfits.T
        sizes = np.diag(gram) + 1e-12
        ridge = _TEMPLATE_RIDGE * np.diag(sizes**2 / sizes.min())
        shares = np.linalg.solve(gram + ridge, np.ones(len(best)))
        own_level = (weights * self._draft[start - side : stop + side]).sum(axis=0)
        return own_level + np.tensordot(shares / shares.sum(), stretches, 1)
