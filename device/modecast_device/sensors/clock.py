"""MicroPython's clock functions, in one place because CPython's `time` lacks them."""

from time import sleep_ms, ticks_diff, ticks_ms  # type: ignore[attr-defined]

__all__ = ["sleep_ms", "ticks_diff", "ticks_ms"]
