"""`time`, on the board's clock. The built-in sleeps spin, and cannot be interrupted."""

import time

from .calls import Overlay, microseconds, pause

_builtin_ticks_ms = time.ticks_ms  # type: ignore[attr-defined]


def sleep(seconds: float) -> None:
    pause(seconds * 1000, False)


def sleep_ms(milliseconds: int) -> None:
    if not isinstance(milliseconds, int):
        raise TypeError("can't convert to int")
    pause(milliseconds, False)


def sleep_us(duration: int) -> None:
    pause(duration / 1000, False)


def ticks_ms() -> int:
    microseconds()  # lets Ctrl-C and the collector in
    return _builtin_ticks_ms()


def ticks_us() -> int:
    return microseconds()


module = Overlay(
    time,
    sleep=sleep,
    sleep_ms=sleep_ms,
    sleep_us=sleep_us,
    ticks_ms=ticks_ms,
    ticks_us=ticks_us,
    ticks_cpu=ticks_us,
)
