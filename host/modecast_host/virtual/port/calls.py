"""Calls to the Node side."""

import hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Looked up once, as each lookup makes a proxy.
microseconds = hardware.microseconds
pause = hardware.pause
input_waiting = hardware.inputWaiting
transfer = hardware.transfer
flash = hardware.flash


def checked(result: "Any") -> "Any":
    """A negative number is an error code."""
    if isinstance(result, int) and result < 0:
        raise OSError(-result)
    return result


class Overlay:
    """Stands in for a built-in module, with some of its names replaced."""

    def __init__(self, module: "Any", **replacements: "Any") -> None:
        for name in dir(module):
            if name != "__class__":
                setattr(self, name, getattr(module, name))
        for name, value in replacements.items():
            setattr(self, name, value)
