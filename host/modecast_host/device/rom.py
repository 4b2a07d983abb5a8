"""Keep the firmware in a board's ROMFS partition, from where its bytecode takes no heap."""

import tempfile
from argparse import Namespace
from binascii import crc32
from contextlib import redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

from mpremote.commands import CommandError, do_romfs
from mpremote.romfs import make_romfs
from mpremote.transport import TransportExecError

from ..errors import ModecastError
from .messages import printable
from .repl import Repl

_OURS = {"modecast", "modecast_device"}
# From the partition itself, as boot.py may have unmounted it.
_PROBE = """
_rom = [0, []]
try:
    import vfs
    _part = memoryview(vfs.rom_ioctl(2, 0))
    _rom[0] = len(_part)
    for _entry in vfs.VfsRom(_part).ilistdir('/'):
        _rom[1].append(_entry[0])
except (ImportError, AttributeError, TypeError, OSError):
    pass  # no ROMFS in this build, no partition, or no image in it
"""


@dataclass
class Rom:
    """The first partition: its size, 0 if there is none, and the names at its top."""

    size: int
    names: list[str]

    @classmethod
    def probe(cls, repl: Repl) -> "Rom":
        repl.run(_PROBE)
        return cls(*repl.evaluate("_rom"))

    @property
    def holds_firmware(self) -> bool:
        return bool(_OURS.intersection(self.names))

    def problem(self) -> str | None:
        """Why it must not be written."""
        if not self.size:
            return "this board's MicroPython has no ROMFS partition: leave out --rom"
        if others := sorted(set(self.names) - _OURS):
            return (
                f"the board's ROMFS holds {printable(', '.join(others))}, which would be lost: "
                "rebuild it yourself with `mpremote romfs deploy`"
            )
        return None

    def write(self, repl: Repl, files: dict[str, bytes]) -> bool:
        """Make it hold just these files. False if it did already."""
        if problem := self.problem():
            raise ModecastError(problem)
        image = build_image(files)
        if len(image) > self.size:
            raise ModecastError(
                f"the firmware takes {len(image):,} bytes, and the board's ROMFS has "
                f"{self.size:,}: use --no-rom"
            )
        is_written = f"binascii.crc32(_part[:{len(image)}]) == {crc32(image)}"
        if repl.evaluate(is_written):
            return False
        _deploy(repl, image)
        repl.reset()
        Rom.probe(repl)
        if not repl.evaluate(is_written):
            raise ModecastError("the board's ROMFS reads back wrong: flash again, or use --no-rom")
        return True


def build_image(files: dict[str, bytes]) -> bytes:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        for name, data in files.items():
            path = Path(folder, name.lstrip("/"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return bytes(make_romfs(folder, mpy_cross=False))


def _deploy(repl: Repl, image: bytes) -> None:
    """By mpremote's own command, which knows each port's way of writing."""
    state = SimpleNamespace(
        transport=repl.as_transport(), ensure_raw_repl=lambda: None, did_action=lambda: None
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "modecast.romfs")
        path.write_bytes(image)
        try:
            do_romfs(state, Namespace(command=["deploy"], path=str(path), partition=0))
        except (CommandError, TransportExecError) as error:
            reason = printable(str(error).strip().splitlines()[-1])
            raise ModecastError(
                f"cannot write the board's ROMFS ({reason}): use --no-rom"
            ) from error
