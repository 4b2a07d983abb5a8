"""The analog experts (simplex projection): what followed the moments most like this one."""

import math

from .arrays import Array, argmin, const, dot, floats, maximum, np, raw, store, take, total, zeros
from .lessons import Frame
from .plan import Plan
from .ring import Ring
from .scale import Scale

_SLOW_SECONDS = const(0.5)
_SLOW_MATCHES = const(3)
_QUICK_SECONDS = const(0.06)
_QUICK_HORIZONS = const(0.12)
_DOUBT = const(0.85)
_NEAREST = const(1e-5)
# The ring's own mean square counts this much in a channel's scale, so no row can overflow.
_RING_SHARE = const(0.25)
# Older rows that exceed the bound on forecasts by this much were a wild burst, and are cut down.
_WILD = const(100.0)


class Analogs:
    """For lags across the ring, a forgotten sum of the squared distance between now and then.

    Two analogs forget at different rates. Each takes the nearest lag from every block of lags,
    which needs no sorting and finds separate repeats rather than one repeat's neighbours. Their
    forecasts are worked out a stride at a time, and handed out row by row.
    """

    def __init__(self, plan: Plan, live: Frame, ring: Ring) -> None:
        channels, lags, spacing = plan.channels, plan.lags, plan.lag_spacing
        blocks = plan.lag_blocks
        self._plan = plan
        self._ring = ring
        self._level = live.level
        # Column j is ring row j * spacing.
        self._distances = zeros(2, lags)
        slow = max(_SLOW_SECONDS * plan.pace, _SLOW_MATCHES * plan.cycle)
        quick = _QUICK_SECONDS * plan.pace + _QUICK_HORIZONS * plan.horizon
        self._keep = floats([[math.exp(-plan.cycle / memory)] for memory in (slow, quick)])

        # |a - b|² is |a|² - 2ab + |b|², so each row's squared norm is kept beside the ring.
        self._norms = zeros(plan.ring_rows // spacing + spacing - 1)
        norms, fresh = raw(self._norms), plan.stride // spacing
        self._norm_moves = norms[:-fresh], norms[fresh:], norms[-fresh:]
        self._centre = zeros(channels)
        self._channel_weights = zeros(channels)

        # The columns that are followed, and their weights.
        self._columns = [0] * (2 * blocks)
        self._weights = zeros(2, blocks)
        # From 0 to 1 for each analog: a poor match is shrunk toward the level.
        self.confidence = zeros(2, 1)
        self._followed = zeros(blocks, plan.stride * channels)
        self._followed_rows = [raw(self._followed[block]) for block in range(blocks)]
        # For each row of a stride, both forecasts side by side.
        queue = self._queue = zeros(plan.stride, 2 * channels)
        self._queued = [raw(queue[turn - plan.stride + 1]) for turn in range(plan.stride)]
        self._output = raw(live.experts[3:5])

    def advance(self, turn: int) -> None:
        """Write the forecasts for this row of the stride into the live frame."""
        self._output[:] = self._queued[turn]

    def renew(self, rows: Array) -> None:
        """Call on the last row of each stride, with the ring's rows."""
        self._match(rows)
        self._choose()
        self._queue -= self._queue
        for analog in (0, 1):
            self._gather(analog, raw(rows))
            self._mix(analog)

    def reweigh(self, scale: Scale, unmatched: int) -> None:
        """Weigh the channels afresh, and redo the norms as of `unmatched` rows ago."""
        stride, spacing = self._plan.stride, self._plan.lag_spacing
        # The norms before these drop out at the next match.
        norms = self._norms[stride // spacing :]
        rows = self._ring.rows()[stride - unmatched : -unmatched : spacing]
        norms -= norms
        store(self._centre, self._level)
        # One buffer serves every channel, to spare the garbage collector.
        squares, weights = zeros(norms.size), raw(self._channel_weights)
        for channel in range(len(weights)):
            squares += rows[:, channel]
            squares -= raw(self._centre)[channel]
            squares *= squares
            spread, weight = total(squares) / squares.size, 0.0
            bound = raw(scale.max_rise)[channel]
            if spread**0.5 > _WILD * bound > 0:
                self._ring.confine(channel, raw(self._centre)[channel], bound)
            if bound:
                weight = 1 / (raw(scale.variance)[channel] + _RING_SHARE * spread) / len(weights)
            weights[channel] = weight
            squares *= weight
            norms += squares
            squares -= squares

    def mute(self) -> None:
        """Stop matching until the weights have caught up with a jump."""
        self._channel_weights *= 0.0

    def path(self, shares: Array, rows_ahead: int) -> Array:
        """Both analogs' forecast for a nearer row, less the level, mixed by `shares`."""
        weights = (self._weights * self.confidence * shares.reshape((2, 1))).flatten()
        plan = self._plan
        picks = [column % plan.lags * plan.lag_spacing + rows_ahead for column in self._columns]
        rows = take(self._ring.rows(), picks, axis=0)
        return dot(weights, rows - self._level)

    def _match(self, rows: Array) -> None:
        """Bring the distances up to date, by the newest row."""
        plan, spacing = self._plan, self._plan.lag_spacing
        centred = rows[spacing - plan.stride - 1 :: spacing] - self._centre
        pull = centred[-1] * self._channel_weights
        pull += pull
        centred *= centred
        self._file_norms(dot(centred, self._channel_weights))
        step = dot(rows[: plan.lags * spacing : spacing], pull)
        step -= self._norms[: plan.lags]
        step -= self._norm_moves[2][-1] + dot(self._centre, pull)
        self._distances *= self._keep
        self._distances -= step

    def _file_norms(self, norms: Array) -> None:
        older, newer, newest = self._norm_moves
        older[:] = newer
        newest[:] = raw(norms)

    def _choose(self) -> None:
        """Pick the lags to follow, and weigh them by their inverse distance, cubed."""
        lags, size = self._plan.lags, self._plan.lags // self._plan.lag_blocks
        distances = self._distances.reshape((self._weights.size, size))
        columns = argmin(distances, axis=1) + np.arange(0, 2 * lags, size, dtype=np.int16)
        self._columns[:] = columns.tolist()
        nearest = take(distances.reshape((2 * lags,)), columns)
        store(self._weights, maximum(nearest, _NEAREST) ** -3.0)

    def _gather(self, analog: int, memory: Array) -> None:
        """Copy out the stride of rows that followed each of an analog's chosen lags."""
        plan, columns = self._plan, self._columns
        step, size = plan.lag_spacing * plan.channels, plan.stride * plan.channels
        first = plan.horizon_rows * plan.channels - analog * plan.lags * step
        block = analog * plan.lag_blocks
        for followed in self._followed_rows:
            start = first + columns[block] * step
            followed[:] = memory[start : start + size]
            block += 1

    def _mix(self, analog: int) -> None:
        weights, channels = self._weights[analog], self._plan.channels
        half = self._queue[:, analog * channels : (analog + 1) * channels]
        mass = total(weights) + 1e-30
        # Distances are forgotten sums, which are means once multiplied by 1 - keep.
        distance = mass ** (-1 / 3) * (1 - raw(self._keep)[analog])
        weights *= 1 / mass
        half += dot(weights, self._followed).reshape(half.shape)
        half -= self._level
        confidence = raw(self.confidence)[analog] = 1 / (1 + _DOUBT * distance)
        half *= confidence
