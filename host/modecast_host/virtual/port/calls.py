"""Calls to the Node side."""

import hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Looked up once, as each lookup makes a proxy.
microseconds = hardware.microseconds
_pause = hardware.pause
input_waiting = hardware.inputWaiting
transfer = hardware.transfer
flash = hardware.flash


def pause(milliseconds: float, until_input: bool) -> bool:
    """Returns whether the pause was left out. A pending Ctrl-C is raised at either branch."""
    if _pause(milliseconds if milliseconds > 0 else 0, until_input):  # noqa: SIM103
        return True
    return False


def checked(result: "Any") -> "Any":
    """A negative number is an error code."""
    if isinstance(result, int) and result < 0:
        raise OSError(-result)
    return result


class Overlay:
    """Stands in for a built-in module, with some of its names replaced."""

    def __init__(self, module: "Any", **replacements: "Any") -> None:
        for name in dir(module):
            if name not in ("__class__", "__dict__"):
                setattr(self, name, getattr(module, name))
        for name, value in replacements.items():
            setattr(self, name, value)
