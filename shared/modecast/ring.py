"""The ring buffer of recent samples."""

from .arrays import Array, raw, zeros


class Ring:
    """The latest `length` rows as one dense array, `rows`, oldest first.

    New rows go into `slack` spare rows, and one block move reclaims those when they run out. So a
    lag is always the same index of `rows`, and no view is made while running.
    """

    def __init__(self, length: int, channels: int, slack: int) -> None:
        store = self._store = zeros(length + slack - 1, channels)
        memory = raw(store)
        self._windows = [store[start : start + length] for start in range(slack)]
        self._slots = [raw(window[length - 1]) for window in self._windows]
        self._head = memory[: (length - 1) * channels]
        self._tail = memory[slack * channels :]
        self._position = slack - 1
        self._slack = slack
        self.rows = self._windows[-1]
        self._length = length
        # As of the last block move.
        self._pushed = -slack

    def push(self, row: Array) -> None:
        """Append a row, given as a `raw` handle."""
        position = self._position + 1
        if position == self._slack:
            position = 0
            self._head[:] = self._tail
            if self._pushed < self._length:
                self._pushed += self._slack
        self._position = position
        self._slots[position][:] = row
        self.rows = self._windows[position]

    def latest(self, count: int) -> Array:
        """A view of the last `count` rows, or of as many as have been pushed."""
        pushed = self._pushed + self._position + 1
        return self.rows[-min(count, pushed or 1, self._length) :]

    def fill(self, channel: int, value: float) -> None:
        self._store[:, channel] = value
