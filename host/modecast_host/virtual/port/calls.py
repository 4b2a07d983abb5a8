"""Calls to the Node side."""

import hardware

from .bus import bus

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_SKIPPED_MS = 250

# Looked up once, as each lookup makes a proxy.
microseconds = hardware.microseconds
_pause = hardware.pause
input_waiting = hardware.inputWaiting
flash = hardware.flash


def pause(milliseconds: float, until_input: bool) -> bool:
    """Returns whether it was left out, as a wait for the sensor is at speed 0.

    MicroPython raises a pending Ctrl-C at a branch, so there is one on each side of the wait.
    """
    if 0 < milliseconds <= _LONGEST_SKIPPED_MS and bus.chip.drained:
        bus.chip.drained = False
        return True
    if _pause(milliseconds, until_input):
        pass
    return False


class Overlay:
    """Stands in for a built-in module, with some of its names replaced."""

    def __init__(self, module: "Any", **replacements: "Any") -> None:
        for name in dir(module):
            if name not in ("__class__", "__dict__"):
                setattr(self, name, getattr(module, name))
        for name, value in replacements.items():
            setattr(self, name, value)
