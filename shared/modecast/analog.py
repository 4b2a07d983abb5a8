"""The analog experts (simplex projection): what followed the moments most like this one."""

import math

from .arrays import (
    TINY,
    Array,
    argmin,
    dot,
    floats,
    np,
    raw,
    store,
    take,
    total,
    zeros,
)  # fmt: skip
from .lessons import Frame
from .plan import LAG_BLOCKS, Plan
from .ring import Ring

_SLOW_SECONDS = 0.5
_QUICK_SECONDS = 0.06
_QUICK_HORIZONS = 0.12
_DOUBT = 0.3


class Analogs:
    """For each lag in the ring, a forgotten sum of the squared distance between now and then.

    Two analogs forget at different rates. Each takes the nearest lag from every block of lags,
    which needs no sorting and finds separate repeats rather than one repeat's neighbours.
    """

    def __init__(self, plan: Plan, live: Frame, ring: Ring, weights: "list[Array]") -> None:
        channels, lags, stride = plan.channels, plan.lags, plan.stride
        self._ring = ring
        self._channels = channels
        self._horizon_rows = plan.horizon_rows
        # Column j is ring row `_first + j`, whose successor is `horizon_rows` further on.
        self._first = plan.ring_rows - 1 - plan.horizon_rows - lags
        self._end = self._first + lags
        self._distances = zeros(2, lags)
        self._blocks = self._distances.reshape((2 * LAG_BLOCKS, lags // LAG_BLOCKS))
        self._flat = self._distances.reshape((2 * lags,))
        memories = (
            _SLOW_SECONDS * plan.pace, _QUICK_SECONDS * plan.pace + _QUICK_HORIZONS * plan.horizon
        )  # fmt: skip
        keeps = [math.exp(-plan.cycle / memory) for memory in memories]
        self._keep = floats([[keep] for keep in keeps])
        # Distances are forgotten sums, which are means once multiplied by 1 - keep.
        self._doubts = [_DOUBT * (1 - keep) / channels for keep in keeps]

        # |a - b|² is |a|² - 2ab + |b|², so each row's squared norm is kept beside the ring.
        self._norms = zeros(plan.ring_rows)
        norms = raw(self._norms)
        self._norm_moves = norms[:-stride], norms[stride:], norms[-stride:]
        self._candidate_norms = self._norms[self._first : self._end]
        self._centre = zeros(channels)
        self._channel_weights = zeros(channels)
        self._cross_weights = zeros(channels)
        self._next_centre = zeros(channels)
        self._next_weights = zeros(channels)

        starts = [block * (lags // LAG_BLOCKS) for block in range(2 * LAG_BLOCKS)]
        self._block_starts = np.array(starts, dtype=np.int16)
        first_successor = self._first + plan.horizon_rows
        self._successor_starts = np.array(
            [first_successor + start % lags for start in starts], dtype=np.int16
        )
        self._successors = self._successor_starts.copy()
        self._followed = live.inputs[1 : 1 + 2 * LAG_BLOCKS]
        self._weights = weights
        self._level = live.level

    def gather(self) -> None:
        """Write what followed the chosen lags into the live frame."""
        take(self._ring.rows, self._successors, axis=0, out=self._followed)

    def match(self, newest_rows: Array) -> None:
        """Bring the distances up to date with the rows pushed since the last call."""
        centred = newest_rows - self._centre
        new_norms = dot(centred * centred, self._channel_weights)
        older, newer, newest = self._norm_moves
        older[:] = newer
        newest[:] = raw(new_norms)

        pull = centred[-1]
        pull *= self._cross_weights
        step = dot(self._ring.rows[self._first : self._end], pull)
        step += self._candidate_norms
        step += float(newest[-1]) - float(dot(self._centre, pull))
        self._distances *= self._keep
        self._distances += step

    def choose(self) -> None:
        """Pick the lags to follow, and weigh them by their inverse distance, to the fourth."""
        nearest = argmin(self._blocks, axis=1)
        self._successors = self._successor_starts + nearest
        closeness = take(self._flat, self._block_starts + nearest)
        closeness = 1.0 / np.maximum(closeness, 1e-5)
        closeness *= closeness
        closeness *= closeness
        for index, weights in enumerate(self._weights):
            own = closeness[index * LAG_BLOCKS : (index + 1) * LAG_BLOCKS]
            mass = float(total(own)) + 1e-30
            # A poor match is shrunk toward the level.
            own *= 1 / (mass * (1 + self._doubts[index] * mass**-0.25))
            store(weights, own)

    def gauge_channels(self) -> None:
        """Weigh each channel by its variance over the ring; `reweigh` puts that into force."""
        rows = self._ring.latest(len(self._norms))
        deviation = np.std(rows, axis=0)
        store(self._next_centre, self._level)
        # A constant channel gets next to no weight, whatever rounding leaves of its deviation.
        floor = self._level * self._level * 1e-10 + TINY
        variance = deviation * deviation
        store(self._next_weights, (variance > floor) / (variance + floor))

    def reweigh(self, unmatched: int) -> None:
        """Redo the norms, as of the last `match`, which was `unmatched` rows ago."""
        rows = self._ring.rows[: len(self._norms) - unmatched]
        norms = self._norms[unmatched:]
        norms *= 0.0
        store(self._centre, self._next_centre)
        store(self._channel_weights, self._next_weights)
        store(self._cross_weights, self._next_weights * -2.0)
        centres, weights = self._centre.tolist(), self._channel_weights.tolist()
        # One buffer serves every channel, to spare the garbage collector.
        squares = zeros(len(rows))
        for channel in range(self._channels):
            squares += rows[:, channel]
            squares -= centres[channel]
            squares *= squares
            squares *= weights[channel]
            norms += squares
            squares -= squares

    def mute(self) -> None:
        """Stop matching until the weights have caught up with a jump."""
        for weights in (self._channel_weights, self._cross_weights, self._next_weights):
            weights *= 0.0

    def path(self, shares: "list[float]", rows_ahead: int) -> Array:
        """Both analogs' forecast for a nearer row, less the level, mixed by `shares`."""
        weights = np.concatenate((self._weights[0] * shares[0], self._weights[1] * shares[1]))
        back = self._horizon_rows - rows_ahead
        rows = take(self._ring.rows, [int(row) - back for row in self._successors], axis=0)
        return dot(weights, rows - self._level)
