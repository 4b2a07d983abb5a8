"""The firmware: sensor drivers, the sampling loop, the serial link and the model slots."""

import sys

# Starts each line that the firmware prints for people.
PREFIX = "modecast: "


class StartupError(Exception):
    """The firmware cannot start. The message says why, and what to do."""


def main() -> None:
    """Run for ever; or say what is wrong, and return to the REPL."""
    try:
        __import__("ulab")
    except ImportError:
        say("this MicroPython has no ulab; install an image that has it: see docs/boards.md")
        return
    try:
        from .app import App

        App().run()
    except StartupError as error:
        say(str(error))
    except MemoryError:
        say("out of memory; run `modecast flash`, which precompiles and sizes to the free heap")


def say(text: str) -> None:
    print(PREFIX + text)


def unload(*names: str) -> None:
    """Give back the heap that rarely used modules hold. CPython has no need to."""
    for name in names if sys.implementation.name != "cpython" else ():
        if sys.modules.pop(name, None):
            package, module = name.split(".")
            delattr(sys.modules[package], module)
