"""Keep MicroPython's garbage collector cheap and predictable. Under CPython this does nothing."""

import gc
import sys

from .arrays import IS_NUMPY, const
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_gc: "Any" = gc if not IS_NUMPY else None
# The WebAssembly build collects only once it has returned to JavaScript.
CAN_COLLECT_EARLY = hasattr(_gc, "threshold") and sys.platform != "webassembly"
# Between collections. Fewer would pack tighter, and take longer.
_PACKING_BYTES = const(1500)
_MAX_PLUGS = const(72)
# This many blocks in a row are open heap rather than a hole.
_OPEN_RUN = const(8)
_LARGEST_BLOCK = const(32)


class Packing:
    """Build long-lived objects within this, so that each fills the holes left by those before."""

    def __enter__(self) -> None:
        if CAN_COLLECT_EARLY:
            self._usual = _gc.threshold()
            _gc.threshold(_PACKING_BYTES)

    def __exit__(self, *_: object) -> None:
        if CAN_COLLECT_EARLY:
            _gc.threshold(self._usual)


class Heap:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._plugs: object = None
        self._threshold = 0

    def settle(self) -> None:
        """Call once all long-lived objects exist: plugs the holes between them.

        After a collection the allocator searches from the first free block. While a small hole is
        left, every larger allocation scans the whole live heap, which adds a sixth to our cost.
        A lean plan would rather have the bytes.
        """
        if not _gc:
            return
        self._plugs = None
        _gc.collect()
        chain: object = None
        run = 0
        for _ in range(0 if self._plan.is_lean else _MAX_PLUGS):
            link = (chain,)
            run = run + 1 if run and 0 < id(link) - id(chain) <= _LARGEST_BLOCK else 1
            chain = link
            if run < _OPEN_RUN:
                self._plugs = chain
        chain = link = None  # type: ignore[assignment]
        _gc.collect()
        # With little to spare, collecting early would mean collecting at nearly every rest.
        reserve = self._plan.garbage_reserve
        spare = _gc.mem_free() - reserve
        self._threshold = spare if CAN_COLLECT_EARLY and spare > reserve else 0

    def offer_collection(self) -> None:
        """Collect now, on a light sample, if the heap might otherwise fill on a heavy one."""
        if self._threshold > 0:
            # The threshold is the one cheap way to ask how much has been allocated.
            usual = _gc.threshold()
            _gc.threshold(self._threshold)
            _ = [usual]
            _gc.threshold(usual)
