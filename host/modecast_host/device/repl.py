"""Run code and copy files on a board, through mpremote's raw REPL."""

import json
import time
from base64 import b64decode, b64encode
from binascii import crc32
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any

from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport

from modecast_device import config
from modecast_device.startup import WATCHDOG_MS

from ..errors import ModecastError
from . import ports
from .messages import printable

_PIECE = 1536
_HELPERS = """
import binascii, gc, json, os, sys
def _exists(path):
    try:
        return bool(os.stat(path))
    except OSError:
        return False
def _crc(path):
    if _exists(path):
        crc = 0
        with open(path, 'rb') as file:
            while data := file.read(256):
                crc = binascii.crc32(data, crc)
        return crc
"""


class BoardError(ModecastError):
    """Code failed on the board. The message is the exception's last line."""


class Repl:
    def __init__(self, transport: SerialTransport) -> None:
        self._transport = transport
        self.has_watchdog = False
        # Seconds for one piece of code.
        self.patience = 60
        self.reset()
        with suppress(ValueError):
            self.has_watchdog = config.parse(self.read(config.PATH) or b"")["watchdog"]

    def reset(self) -> None:
        """Stop whatever runs, and empty the heap."""
        self._transport.enter_raw_repl()
        self.run(_HELPERS)

    def run(self, code: str) -> str:
        printed, failure = self._transport.exec_raw(self._feeding(code), self.patience)
        if failure:
            last_line = failure.decode(errors="replace").strip().splitlines()[-1]
            raise BoardError(printable(last_line))
        return str(printed.decode(errors="replace"))

    def as_transport(self) -> Any:
        """For mpremote's own commands, which would not feed the watchdog."""
        transport = self._transport
        return SimpleNamespace(
            exec=lambda code: transport.exec(self._feeding(code)), eval=transport.eval
        )

    def evaluate(self, expression: str) -> Any:
        printed = self.run(f"print('\\n' + json.dumps({expression}))")
        return json.loads(printed.strip().splitlines()[-1])

    def exists(self, path: str) -> bool:
        return bool(self.evaluate(f"_exists({path!r})"))

    def read(self, path: str, limit: int = 4096) -> bytes | None:
        """The start of a file, or None if there is none."""
        if not self.exists(path):
            return None
        self.run(f"with open({path!r}, 'rb') as _f: _data = _f.read({limit})")
        data = self.evaluate("binascii.b2a_base64(_data).decode()")
        self.run("del _data")
        return b64decode(data)

    def put(self, files: dict[str, bytes], progress: Callable[[float], None] | None = None) -> int:
        """Copy the files that differ, each whole or not at all. Returns how many they were."""
        folders = {str(folder) for path in files for folder in PurePosixPath(path).parents}
        self.run(f"for _p in {sorted(folders - {'/', '.'})}: _exists(_p) or os.mkdir(_p)")
        present = self.evaluate(f"[_crc(_p) for _p in {list(files)}]")
        pairs = zip(files.items(), present, strict=True)
        changed = {path: data for (path, data), crc in pairs if crc != crc32(data)}
        total, done = sum(map(len, changed.values())), 0
        for path, data in changed.items():
            self._write(path, data)
            done += len(data)
            if progress:
                progress(done / max(1, total))
        return len(changed)

    def remove(self, paths: list[str]) -> None:
        self.run(f"for _p in {paths}: _exists(_p) and os.remove(_p)")

    def remove_with_folders(self, paths: list[str], top: str) -> None:
        """Also the folders that this leaves empty, if their paths start with `top`."""
        self.remove(paths)
        folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
        below = sorted(
            (each for each in folders if each.startswith(top) and each != "."), reverse=True
        )
        self.run(f"for _p in {below}: _exists(_p) and not os.listdir(_p) and os.rmdir(_p)")

    def leave(self, reboot: bool) -> None:
        """Without `reboot`, the board stays at its prompt."""
        transport = self._transport
        if self.has_watchdog and reboot:
            transport.exec_raw_no_follow("import machine; machine.reset()")
            time.sleep(1)
            return
        transport.enter_raw_repl()
        transport.exit_raw_repl()
        transport.read_until(1, b">>> ")
        if reboot:
            # A soft one: the port stays.
            transport.serial.write(b"\x04")
            transport.read_until(1, b"soft reboot")

    def _feeding(self, code: str) -> str:
        # A watchdog cannot be stopped.
        feed = f"__import__('machine').WDT(timeout={WATCHDOG_MS}).feed()\n"
        return feed + code if self.has_watchdog else code

    def _write(self, path: str, data: bytes) -> None:
        # In base64, which takes under half the bytes of mpremote's own copy.
        draft = str(PurePosixPath(path).with_name("modecast.part"))
        steps = [
            f"_f.write(binascii.a2b_base64({b64encode(data[start : start + _PIECE])!r}))\n"
            for start in range(0, len(data) or 1, _PIECE)
        ]
        steps[0] = f"_f = open({draft!r}, 'wb')\n{steps[0]}"
        steps[-1] += (
            f"_f.close()\nif _crc({draft!r}) != {crc32(data)}: raise OSError('read back wrong')\n"
            f"os.rename({draft!r}, {path!r})"
        )
        try:
            for step in steps:
                self.run(step)
        except BoardError as error:
            with suppress(BoardError):
                self.run("_f.close()")
            self.remove([draft])
            raise ModecastError(
                f"cannot write {path} on the board ({error}): is its flash full?"
            ) from error


@contextmanager
def open_repl(port: ports.Port) -> Iterator[Repl]:
    """Stops the board's program. If the block fails, the board is rebooted into it."""
    transport = port.open(timeout=5)
    try:
        # mpremote prints what it has read when it fails.
        with port.guard(), redirect_stdout(StringIO()):
            repl = Repl(transport)
            try:
                yield repl
            except (ModecastError, KeyboardInterrupt):
                repl.leave(reboot=True)
                raise
    except TransportError as error:
        raise ModecastError(
            f"no MicroPython REPL answers on {port.name} ({printable(str(error))}): reset the "
            "board, or install a MicroPython image that has ulab; docs/boards.md lists some"
        ) from error
    finally:
        ports.close(transport)
