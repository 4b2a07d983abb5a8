"""Ways of calling Python code in which the interpreter hides no object from the collector.

../node/collector.mjs runs this file once, and notes the interpreter's functions that it meets.
"""

import hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def note(*arguments: object, **keywords: object) -> None:
    hardware.noteSafeStack()
    hardware.noteSafeStack(1)
    hardware.noteSafeStack(1, 2)
    hardware.noteSafeStack(1, 2, 3)


class Caller:
    def method(self) -> None:
        note(*(1,), **{"keyword": 2})

    def __call__(self) -> None:
        note()


def inner() -> "Iterator[None]":
    note()
    yield
    note()
    yield


def outer() -> "Iterator[None]":
    yield from inner()


def run() -> None:
    bound = Caller().method
    bound()
    Caller()()
    for _ in outer():
        pass
    next(outer())
    outer().send(None)  # type: ignore[attr-defined]
    exec("note()")
    exec(compile("note()", "", "exec"), globals())


run()
