"""What a board's MicroPython offers, and the files that suit it."""

import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import mpy_cross

from .repl import Repl

_OLDEST = (1, 24)
# Less is too little even for code that runs from flash.
_LEAST_HEAP = 85_000
_IMAGES = "docs/boards.md lists images that do"
_PROBE = """
gc.collect()
_facts = {
    'name': sys.implementation.name, 'version': sys.implementation.version[:3],
    'bytecode': getattr(sys.implementation, '_mpy', 0) & 0xFF, 'free': gc.mem_free(),
    'lib': ([p for p in sys.path if p.endswith('/lib') and p[:4] != '/rom'] + ['/lib'])[0],
    'has_crc': hasattr(binascii, 'crc32'), 'ulab': None, 'has_take': False, 'float_bytes': 4,
}
try:
    import ulab
    _facts.update(ulab=ulab.__version__, has_take=hasattr(ulab.numpy, 'take'),
        float_bytes=ulab.numpy.zeros(1).itemsize)
except ImportError:
    pass
"""


@dataclass
class Interpreter:
    name: str
    version: list[int]
    bytecode: int
    free: int
    lib: str
    has_crc: bool
    ulab: str | None
    has_take: bool
    float_bytes: int

    @classmethod
    def probe(cls, repl: Repl) -> "Interpreter":
        repl.run(_PROBE)
        return cls(**repl.evaluate("_facts"))

    @property
    def release(self) -> str:
        return ".".join(map(str, self.version))

    def problem(self) -> str | None:
        """Why the firmware cannot run here, and the fix."""
        if self.name != "micropython" or tuple(self.version) < _OLDEST:
            return (
                f"the board runs {self.name} {self.release}: it needs MicroPython 1.24 or later "
                f"that has ulab; {_IMAGES}"
            )
        if not self.ulab:
            return f"the board's MicroPython has no ulab: install one that has; {_IMAGES}"
        if not self.has_take:
            return f"the board's ulab is {self.ulab}: install an image with 6.6 or later"
        if not self.has_crc:
            return f"the board's MicroPython has no binascii.crc32: install one that has; {_IMAGES}"
        if self.free < _LEAST_HEAP:
            return (
                f"too little memory: {self.free:,} bytes of heap are free, and about 126,000 are "
                "needed, or 100,000 with --rom; free what boot.py takes, or use more RAM"
            )
        return None

    def files(self, package: ModuleType, folder: str, precompile: bool = True) -> dict[str, bytes]:
        """A package's modules by their paths on the board: bytecode if that fits, else source."""
        root = Path(package.__path__[0])
        files = {}
        for source in sorted(root.rglob("*.py")):
            path = f"{folder}/{root.name}/{source.relative_to(root).as_posix()}"
            bytecode = _compile(source) if precompile and self.bytecode else b""
            if bytecode and bytecode[1] == self.bytecode:
                files[path.removesuffix("py") + "mpy"] = bytecode
            else:
                files[path] = source.read_bytes()
        return files


def compile_ahead(*packages: ModuleType) -> None:
    """Before the board is stopped: its watchdog would not wait for a slow computer."""
    for package in packages:
        for source in Path(package.__path__[0]).rglob("*.py"):
            _compile(source)


@cache
def _compile(source: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.mpy")
        arguments = "-s", source.name, "-o", str(out), str(source)
        if code := mpy_cross.run(*arguments).wait():
            raise subprocess.CalledProcessError(code, "mpy-cross")
        return out.read_bytes()
