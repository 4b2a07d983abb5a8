"""Count the samples that have fallen due, without drift, across the wrap of the ticks."""

from .clock import ticks_diff, ticks_ms

_WHOLE = 1_000_000  # one sample, in milliseconds times millihertz


class Pace:
    def __init__(self, rate: float, since: int | None = None) -> None:
        self._millihertz = round(rate * 1000)
        self._then = ticks_ms() if since is None else since
        self._credit = _WHOLE // 2

    def due(self) -> int:
        """How many samples fell due since the last call."""
        now = ticks_ms()
        credit = self._credit + ticks_diff(now, self._then) * self._millihertz
        self._then, self._credit = now, credit % _WHOLE
        return credit // _WHOLE
