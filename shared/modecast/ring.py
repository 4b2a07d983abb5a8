"""The ring buffer of recent samples."""

from .arrays import Array, clip, raw, zeros


class Ring:
    """The latest `length` rows, kept dense and oldest first, so that a lag is a fixed index.

    New rows go into `slack` spare rows, and one block move reclaims those when they run out.
    """

    def __init__(self, length: int, channels: int, slack: int) -> None:
        store = self._store = zeros(length + slack - 1, channels)
        memory = raw(store)
        self._slots = [raw(store[length - 1 + position]) for position in range(slack)]
        self._head = memory[: (length - 1) * channels]
        self._tail = memory[slack * channels :]
        self._position = slack - 1
        self._slack = slack
        self._length = length
        # As of the last block move.
        self._pushed = -slack

    def rows(self) -> Array:
        # Not a property: one makes every assignment to this class slow.
        return self._store[self._position : self._position + self._length]

    def push(self, row: Array) -> None:
        """Append a row, given as a `raw` handle."""
        position = self._position + 1
        if position == self._slack:
            self._head[:] = self._tail
            if self._pushed < self._length:
                self._pushed += position
            position = 0
        self._position = position
        self._slots[position][:] = row

    def latest(self, count: int) -> Array:
        """A view of the last `count` rows, or of as many as have been pushed."""
        pushed, end = self._pushed + self._position + 1, self._position + self._length
        return self._store[end - min(count, pushed or 1, self._length) : end]

    def confine(self, channel: int, centre: float, bound: float) -> None:
        self._store[:, channel] = clip(self._store[:, channel], centre - bound, centre + bound)

    def fill(self, channel: int, value: float) -> None:
        self._store[:, channel] = value
