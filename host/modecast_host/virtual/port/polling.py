"""`select`, for the serial port and for streams written in Python."""

import sys

from .calls import input_waiting, pause
from .timing import module, ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

POLLIN, POLLOUT, POLLERR, POLLHUP = 1, 4, 8, 16
_IOCTL_POLL = 3
_time: "Any" = module


def _events(stream: "Any", wanted: int) -> int:
    if stream is sys.stdin or stream is sys.stdin.buffer:
        return wanted & POLLIN if input_waiting() else 0
    if hasattr(stream, "ioctl"):
        return stream.ioctl(_IOCTL_POLL, wanted)
    return wanted & POLLOUT


class poll:
    def __init__(self) -> None:
        self._streams: dict[int, tuple[Any, int]] = {}

    def register(self, stream: "Any", events: int = POLLIN | POLLOUT) -> None:
        self._streams[id(stream)] = stream, events

    modify = register

    def unregister(self, stream: "Any") -> None:
        self._streams.pop(id(stream), None)

    def poll(self, timeout: int = -1) -> "list[tuple[Any, int]]":
        start = ticks_ms() if timeout else 0
        while True:
            ready = []
            for stream, wanted in self._streams.values():
                events = _events(stream, wanted)
                if events:
                    ready.append((stream, events))
            if ready or not timeout:
                return ready
            left = 10 if timeout < 0 else timeout - _time.ticks_diff(ticks_ms(), start)
            if left <= 0 or pause(min(left, 10), True):
                timeout = 0

    def ipoll(self, timeout: int = -1, flags: int = 0) -> "Any":
        return iter(self.poll(timeout))


def select(
    readers: "Any", writers: "Any", others: "Any", timeout: float | None = None
) -> "tuple[list[Any], list[Any], list[Any]]":
    poller = poll()
    for stream in list(readers) + list(writers):
        poller.register(stream, POLLIN * (stream in readers) | POLLOUT * (stream in writers))
    ready = poller.poll(-1 if timeout is None else int(timeout * 1000))
    return [s for s, e in ready if e & POLLIN], [s for s, e in ready if e & POLLOUT], []
