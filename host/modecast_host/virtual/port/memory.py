"""`gc`, reporting the bytes that were live at the last collection, out of a board's heap."""

import gc

import hardware

from .calls import Overlay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_builtin: "Any" = gc
_live = _own = 0


def collect() -> None:
    global _live
    _builtin.collect()  # only asks for one
    if hardware.collect():
        _live = _builtin.mem_alloc()


def start_counting() -> None:
    global _own
    collect()
    _own = _live


def mem_alloc() -> int:
    return max(0, _live - _own)


def mem_free() -> int:
    return max(0, hardware.heap - mem_alloc())


def threshold(amount: int | None = None) -> int | None:
    """Ignored, as the real one is what tells the Node side that there is garbage."""
    return -1 if amount is None else None


module = Overlay(gc, collect=collect, mem_alloc=mem_alloc, mem_free=mem_free, threshold=threshold)
