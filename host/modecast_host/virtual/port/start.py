"""Put the board's modules in place, and run its start-up scripts."""

import os
import sys

import hardware
import micropython
import vfs

from . import machine, memory, polling, rom, timing
from .storage import Storage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_sys: "Any" = sys
_CTRL_C = 3


def install() -> None:
    modules = _sys.modules
    boards = {"machine": machine, "gc": memory.module, "select": polling, "time": timing.module}
    boards["vfs"] = rom.module
    for name, module in boards.items():
        modules[name] = modules["u" + name] = module
    from . import scheduler  # after `time`, which asyncio binds

    scheduler.install()
    modules["uasyncio"] = modules["asyncio"]
    if not hardware.ulab:
        _hide("ulab")
    for name in list(modules):  # so that they cannot shadow a user's own
        if name.split(".")[0] in ("port", "hardware"):
            _keep.append(modules.pop(name))
    hardware.bindBuffers(id(sys.stdin.buffer), id(sys.stdout.buffer))
    vfs.umount("/")
    vfs.mount(Storage(), "/")
    rom.mount()
    os.chdir("/")
    os.sync = lambda: None  # every write is through already
    memory.start_counting()


_keep: "list[Any]" = []


def _hide(package: str) -> None:
    import builtins

    real = builtins.__import__

    def guarded(name: str, *details: "Any") -> "Any":
        if name.split(".")[0] == package:
            raise ImportError(f"no module named '{package}'")
        return real(name, *details)

    builtins.__import__ = guarded  # type: ignore[assignment]


def run_script(path: str) -> None:
    import __main__

    try:
        with open(path) as file:
            source = file.read()
    except OSError:
        return
    try:
        try:
            micropython.kbd_intr(_CTRL_C)
            exec(compile(source, path, "exec"), __main__.__dict__)
        finally:
            micropython.kbd_intr(-1)
    except SystemExit:
        pass
    except BaseException as error:
        _sys.print_exception(error)
