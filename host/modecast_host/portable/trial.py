"""Time one forecaster on a made-up motion, and weigh it, on whichever runtime this is."""

import gc
import math
import sys
import time

from modecast import Forecaster

from .baselines import Rls, TextbookDmd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CONTENDERS = {"modecast": Forecaster, "rls": Rls, "textbook_dmd": TextbookDmd}
_gc: "Any" = gc
_time: "Any" = time

if sys.implementation.name == "cpython":
    import tracemalloc

    now = time.perf_counter

    def microseconds_since(start: float) -> float:
        return (now() - start) * 1e6

    def allocated() -> int:
        return tracemalloc.get_traced_memory()[0]

    def garbage_of(contender: "Any", sample: "list[float]") -> int:
        # CPython frees at once, so what counts is the most that is held at a time.
        before = allocated()
        tracemalloc.reset_peak()
        contender.update(sample)
        return tracemalloc.get_traced_memory()[1] - before

else:
    allocated = _gc.mem_alloc

    def garbage_of(contender: "Any", sample: "list[float]") -> int:
        gc.collect()
        gc.disable()
        try:
            before = allocated()
            contender.update(sample)
            return allocated() - before
        finally:
            gc.enable()

    if sys.platform == "webassembly":
        # Its own ticks are whole milliseconds.
        import js

        now = js.performance.now

        def microseconds_since(start: float) -> float:
            return (now() - start) * 1e3

    else:
        now = _time.ticks_us

        def microseconds_since(start: float) -> float:
            return _time.ticks_diff(now(), start)


class Trial:
    """Call its methods in turn, from outside: WebAssembly collects garbage only between calls."""

    def __init__(self, name: str, settings: "dict[str, Any]") -> None:
        self._name = name
        self._settings = settings
        self._contender: Any = None
        self._index = 0
        self._noise = 1

    def build(self) -> None:
        self._contender = CONTENDERS[self._name](**self._settings)

    def release(self) -> None:
        self._contender = None

    def time(self, count: int) -> "list[float]":
        """The total and the worst time of `count` updates, in microseconds."""
        update = self._contender.update
        total = worst = 0.0
        for _ in range(count):
            sample = self._next_sample()
            start = now()
            update(sample)
            taken = microseconds_since(start)
            total += taken
            worst = max(worst, taken)
        return [total, worst]

    def garbage(self, count: int) -> int:
        return sum(garbage_of(self._contender, self._next_sample()) for _ in range(count))

    def collect(self) -> None:
        gc.collect()

    def allocated(self) -> int:
        return allocated()

    def _next_sample(self) -> "list[float]":
        """A noisy gait, whose pace and strength change every 400 samples."""
        self._index += 1
        gait = 1 + self._index // 400 % 3
        phase = self._index % 400 * 0.11 * gait
        sample = []
        for channel in range(self._settings["channels"]):
            self._noise = self._noise * 75 % 65537
            wave = math.sin(phase + channel) + 0.4 * math.sin(2 * phase + 2 * channel)
            sample.append(gait * wave + self._noise / 200_000 + channel)
        return sample
