"""A recording's bytes, from a file or a pipe, compressed or not, as often as they are wanted."""

import gzip
import io
import logging
import os
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import ModecastError

_GZIP_MAGIC = b"\x1f\x8b"
_MAX_WARNINGS = 20
_BUFFER_BYTES = 1 << 16


class Source:
    """Also words the errors and warnings, which all begin with the file's name."""

    def __init__(self, path: Path) -> None:
        is_stdin = str(path) == "-"
        self.path = path
        self.name = "standard input" if is_stdin else str(path)
        self.warnings: list[str] = []
        self._shown: int | None = None
        self._pipe = None
        if is_stdin or not path.is_file():
            self._pipe = _Pipe(io.FileIO(0, closefd=False) if is_stdin else io.FileIO(str(path)))

    @contextmanager
    def open(self) -> Iterator["Stream"]:
        with ExitStack() as stack:
            raw = _PipeReader(self._pipe) if self._pipe else io.FileIO(str(self.path))
            file = stack.enter_context(io.BufferedReader(raw, _BUFFER_BYTES))
            size = None if self._pipe else os.fstat(file.fileno()).st_size
            yield stack.enter_context(Stream(self, file, size))

    def error(self, problem: str) -> ModecastError:
        return ModecastError(f"{self.name}: {problem}")

    def warn(self, problem: str) -> None:
        if problem in self.warnings or len(self.warnings) > _MAX_WARNINGS:
            return
        if len(self.warnings) == _MAX_WARNINGS:
            problem = "further warnings are not shown"
        self.warnings.append(problem)
        if self._shown is not None:
            self.show_warnings()

    def show_warnings(self) -> None:
        """They are held back until now, so that a file that is refused gets one line."""
        for problem in self.warnings[self._shown :]:
            logging.getLogger("modecast").warning("Warning: %s: %s", self.name, problem)
        self._shown = len(self.warnings)


class Stream(io.RawIOBase):
    """The plain bytes. A compressed file that ends early gives what it has, and sets `is_cut`."""

    def __init__(self, source: Source, file: Any, size: int | None) -> None:
        self._source, self._file, self._size = source, file, size
        self.is_cut = False
        self._plain = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MAGIC else file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._plain.readinto1(buffer)
        except EOFError:
            self.is_cut = True
            return 0
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self._source.error(f"its gzip data is damaged ({error})") from error

    def start(self, size: int) -> bytes:
        data = b""
        while len(data) < size and (more := self.read(size - len(data))):
            data += more
        return data

    def progress(self) -> float:
        return min(1.0, self._file.tell() / self._size) if self._size else 0.0


class _Pipe:
    """Keeps what has come through a pipe in a temporary file, so that it can be read again."""

    def __init__(self, pipe: io.FileIO) -> None:
        self._pipe = pipe
        self._copy: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self._ended = False
        weakref.finalize(self, self._copy.close)
        weakref.finalize(self, pipe.close)

    def read(self, position: int, size: int) -> bytes:
        self._copy.seek(position)
        data = self._copy.read(size)
        if not data and not self._ended:
            data = self._pipe.read(size)
            self._copy.write(data)
            self._ended = not data
        return data


class _PipeReader(io.RawIOBase):
    def __init__(self, pipe: _Pipe) -> None:
        self._pipe, self._position = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
