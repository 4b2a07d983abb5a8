"""The delay embedding: a few taps that reach seconds into the past."""

from .arrays import Array, clip, const, floats, raw, store, zeros
from .plan import PLAIN_TAPS, Plan

# The reach, for each warped tap.
_SECONDS_PER_TAP = const(0.2)


def _delays(count: int, pace: float) -> "list[float]":
    """Each warped tap's delay behind the one before, in samples. They grow geometrically."""
    growth, reach = 1.0, count * _SECONDS_PER_TAP * pace
    while True:
        delays = [2 * growth**tap for tap in range(count)]
        if sum(delays) >= reach:
            return delays
        growth += 1 / 64


class Embedding:
    """A warped delay line. `taps` has one row per tap, newest first, each less the `level`.

    The first taps are plain samples. Each later one is an all-pass filter of the one before, which
    holds slow motion back for longer than fast motion. The reach is then seconds at any rate, for
    three array operations per sample.
    """

    def __init__(self, plan: Plan, taps: Array, level: Array) -> None:
        channels, count = plan.channels, plan.taps - PLAIN_TAPS
        self.taps, self.level = taps, level
        # The latest sample as it came.
        self.newest = zeros(channels)
        self.newest_raw = raw(self.newest)
        # The filters' inputs of two samples ago.
        self._older = zeros(count, channels)
        warp = floats([[1 - 2 / delay] for delay in _delays(count, plan.pace)])
        # And those of one sample ago, while they are in use.
        inputs = zeros(count, channels)
        self._filters = taps[PLAIN_TAPS:], inputs, warp
        self._copies = (
            raw(inputs), raw(taps[PLAIN_TAPS - 1 : -1]), raw(self._older),
            raw(taps[1:PLAIN_TAPS]), raw(taps[: PLAIN_TAPS - 1]), raw(taps[0]),
        )  # fmt: skip
        self.first_tap = taps[0]

    def push(self, sample: Array) -> None:
        # Indexed rather than unpacked: a call with more locals would take its frame from the heap.
        copies = self._copies
        copies[0][:] = copies[1]
        warped, inputs, warp = self._filters
        warped -= inputs
        warped *= warp
        warped += self._older
        copies[2][:] = copies[0]
        copies[3][:] = copies[4]
        copies[5][:] = self.newest_raw[:] = raw(sample)
        self.first_tap -= self.level

    def move_level(self, level: Array) -> Array:
        """Returns by how much. The filters pass a constant unchanged, so nothing is disturbed."""
        shift = level - self.level
        self.taps -= shift
        self._older -= shift
        store(self.level, level)
        return shift

    def fill(self, channel: int, value: float) -> None:
        self.level[channel] = self.newest[channel] = value
        self.taps[:, channel] = 0.0
        self._older[:, channel] = 0.0

    def confine(self, bound: Array) -> None:
        """Cut off what a wild value left ringing in the filters."""
        for state in (self.taps, self._older):
            store(state, clip(state, -bound, bound))

    def copy(self, plan: Plan) -> "Embedding":
        other = Embedding(plan, self.taps.copy(), self.level)
        store(other._older, self._older)
        return other
