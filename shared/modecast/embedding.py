"""The delay embedding: a few taps that reach seconds into the past."""

from .arrays import Array, clip, floats, raw, store, zeros
from .plan import PLAIN_TAPS, TAPS, Plan

_REACH_SECONDS = 2.5


def _delays(reach: float) -> "list[float]":
    """Each warped tap's delay behind the one before, growing geometrically to `reach` samples."""
    growth = 1.0
    while True:
        delays = [2 * growth**tap for tap in range(TAPS - PLAIN_TAPS)]
        if sum(delays) >= reach:
            return delays
        growth += 1 / 64


class Embedding:
    """A warped delay line; `taps` has one row per tap, newest first.

    The first taps are plain samples. Each later one is an all-pass filter of the one before, which
    holds slow motion back for longer than fast motion. The reach is then seconds at any rate, for
    three array operations per sample.
    """

    def __init__(self, plan: Plan) -> None:
        channels, reach = plan.channels, _REACH_SECONDS * plan.pace
        taps = self.taps = zeros(TAPS, channels)
        previous = self._previous = zeros(TAPS, channels)
        self.newest = taps[0]
        self.newest_raw = raw(self.newest)
        self._warp = floats([[1 - 2 / delay] for delay in _delays(reach)])
        self._moved = zeros(TAPS - PLAIN_TAPS, channels)
        self._inputs = taps[PLAIN_TAPS - 1 : -1]
        self._previous_inputs = previous[PLAIN_TAPS - 1 : -1]
        self._copies = (
            raw(previous), raw(taps), raw(taps[1:PLAIN_TAPS]), raw(previous[: PLAIN_TAPS - 1]),
            raw(taps[PLAIN_TAPS:]), raw(self._moved),
        )  # fmt: skip

    def push(self, sample: Array) -> None:
        previous, taps, plain, previous_plain, warped, moved_raw = self._copies
        moved = self._moved
        moved_raw[:] = warped
        moved -= self._inputs
        moved *= self._warp
        moved += self._previous_inputs
        previous[:] = taps
        plain[:] = previous_plain
        warped[:] = moved_raw
        self.newest_raw[:] = raw(sample)

    def fill(self, channel: int, value: float) -> None:
        self.taps[:, channel] = value
        self._previous[:, channel] = value

    def confine(self, low: Array, high: Array) -> None:
        """Cut off what a wild value left ringing in the filters."""
        for state in (self.taps, self._previous):
            store(state, clip(state, low, high))

    def copy_from(self, other: "Embedding") -> None:
        store(self.taps, other.taps)
        store(self._previous, other._previous)
