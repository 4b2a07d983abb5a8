"""What one would write instead of modecast. Each has a forecaster's `update`."""

import math

from modecast.arrays import TINY, WIDEST_FLOAT, Array, dot, floats, identity, np, raw, store, zeros
from modecast.gaps import MAX_VALUE


class _Standardiser:
    """Causal centring and scaling, with the last value standing in for a missing one."""

    def __init__(self, channels: int, rate: float) -> None:
        self.mean, self.deviation = zeros(channels), zeros(channels)
        self._variance, self._last = zeros(channels), zeros(channels)
        self._count, self._memory = 0, max(500, 20 * rate)

    def take(self, sample: Array) -> Array:
        values = np.array(sample, dtype=WIDEST_FLOAT)
        if not np.sum(abs(values)) < MAX_VALUE:
            pairs = zip(values, self._last)
            values = np.array([value if abs(value) < MAX_VALUE else last for value, last in pairs])
        store(self._last, floats(values))
        self._count = min(self._count + 1, int(self._memory))
        change = self._last - self.mean
        self.mean += change * (1 / self._count)
        change *= change
        change -= self._variance
        change *= 1 / self._count
        self._variance += change
        self.deviation = np.sqrt(self._variance + TINY)
        scaled = self._last - self.mean
        scaled /= self.deviation
        return scaled

    def restore(self, scaled: Array) -> Array:
        return scaled * self.deviation + self.mean


class _History:
    """The latest `length` samples, oldest first, in place, so that views of it stay valid."""

    def __init__(self, length: int, channels: int) -> None:
        self.rows = zeros(length, channels)
        memory = raw(self.rows)
        self._moves = memory[:-channels], memory[channels:], memory[-channels:]

    def push(self, row: Array) -> None:
        older, newer, newest = self._moves
        older[:] = newer
        newest[:] = raw(row)


class Rls:
    """Recursive least squares for each channel, from 24 taps directly to the horizon."""

    TAPS = 24
    _KEEP = 0.9997
    _PRIOR = 0.01

    def __init__(self, channels: int, horizon: int, rate: float) -> None:
        taps = self.TAPS
        self._scale = _Standardiser(channels, rate)
        self._history = _History(taps + horizon, channels)
        rows = self._history.rows
        self._weights = zeros(taps, channels)
        self._old_taps, self._new_taps = rows[:taps], rows[horizon:]
        self._filters = [
            (identity(taps) * self._PRIOR, rows[:taps, channel], self._weights[:, channel])
            for channel in range(channels)
        ]

    def update(self, sample: Array) -> Array:
        scaled = self._scale.take(sample)
        self._history.push(scaled)
        errors = (scaled - np.sum(self._weights * self._old_taps, axis=0)).tolist()
        for (inverse, taps, weights), error in zip(self._filters, errors):
            direction = dot(inverse, taps)
            spread = max(0.0, float(dot(taps, direction)))
            # Split evenly between the factors, so that `inverse` stays exactly symmetric.
            root = 1 / math.sqrt(self._KEEP + spread)
            direction *= root
            weights += direction * (error * root)
            inverse -= direction.reshape((self.TAPS, 1)) * direction
            # No forgetting without excitation, or `inverse` would overflow at rest.
            if 1e-6 < spread < 1:
                inverse *= 1 / self._KEEP
        return self._scale.restore(np.sum(self._weights * self._new_taps, axis=0))


class TextbookDmd:
    """Streaming Hankel DMD of 32 rows, truncated afresh on every `period`th sample."""

    ROWS = 32
    _RANK = 8
    _KEEP = 0.998

    def __init__(self, channels: int, horizon: int, rate: float, period: int = 1) -> None:
        self._horizon = horizon
        self._period, self._phase = period, 0
        self._scale = _Standardiser(channels, rate)
        self._history = _History(self.ROWS + 1, channels)
        self._columns, self._transposed = self._history.rows, self._history.rows.T
        # The moments of X with itself and of its shift with X are two corners of one matrix.
        self._moments = zeros(self.ROWS + 1, self.ROWS + 1)
        self._gram, self._cross = self._moments[:-1, :-1], self._moments[1:, :-1]
        self._state = self._history.rows[1:]
        self._filter = zeros(self.ROWS)

    def update(self, sample: Array) -> Array:
        self._history.push(self._scale.take(sample))
        self._moments *= self._KEEP
        self._moments += dot(self._columns, self._transposed)
        if not self._phase:
            self._filter = self._rolled_forward()
        self._phase = (self._phase + 1) % self._period
        return self._scale.restore(dot(self._filter, self._state))

    def _rolled_forward(self) -> Array:
        """The weights on the state that give its last row, `horizon` steps on."""
        size = float(np.trace(self._gram)) + 1e-6
        energies, vectors = _symmetric_eig(self._gram * (1 / size))
        leading = np.argsort(energies, axis=0).tolist()[-self._RANK :]
        basis = np.take(vectors, leading, axis=1)
        operator = dot(basis.T, dot(self._cross, basis))
        operator /= (abs(np.take(energies, leading)) + 1e-5) * size
        row = basis[-1]
        for _ in range(self._horizon):
            row = dot(row, operator)
            # A growing mode is held to the size of a forecast from unit taps.
            row *= 1 / max(1.0, float(dot(row, row)) ** 0.5)
        return dot(basis, row)


def _symmetric_eig(matrix: Array) -> "tuple[Array, Array]":
    # ulab's `eig` is for symmetric matrices alone.
    return getattr(np.linalg, "eigh", np.linalg.eig)(matrix)
