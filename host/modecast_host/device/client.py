"""A conversation with running firmware: requests, the heartbeat, and frames as they come."""

import random
import re
import struct
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Self

from modecast import wire
from modecast_device import PREFIX

from ..errors import ModecastError
from . import ports
from .messages import Frame, Splitter, printable, read_description

_READ_SECONDS = 0.05
_RESEND_SECONDS = 0.15
# Long enough for a board that reboots when its port opens, and compiles its source.
PATIENCE_SECONDS = 15.0
_HEARTBEAT_SECONDS = 0.25
_LEASE_MS = 2000
_MAX_BACKLOG = 100_000
_SHORTEST_REPLY = struct.calcsize("<" + wire.REPLY_BODY)
_PROMPT = b">>> "
_START = "from modecast_device import main; main()"
_LEAVE_RAW_REPL = b"\x02"
# A REPL that waits for the rest of a statement, or of a paste.
_OPEN_PROMPTS = b"...", b"==="
_CANCEL = b"\x03"


class NotRunningError(ModecastError):
    """The port is open, but the firmware does not answer."""


class RefusedError(ModecastError):
    """The board has turned a request down."""


class Client:
    """With `start`, firmware that has been stopped at the REPL is started again."""

    def __init__(
        self, port: ports.Port, start: bool = True, patience: float = PATIENCE_SECONDS
    ) -> None:
        self.port, self._may_start, self._patience = port, start, patience
        self._transport = port.open(_READ_SECONDS)
        self._splitter = Splitter()
        self._frames: deque[Frame] = deque(maxlen=_MAX_BACKLOG)
        self.notices: deque[str] = deque(maxlen=20)
        self._numbers = count(random.randrange(1 << 16))
        self._level = wire.SILENT
        self._beat_time = self._start_time = 0.0
        self._is_starting, self._failure = False, ""
        self.session = 0
        # The board's clock at the last reply, and how much faster than ours a virtual board's runs.
        self._ticks, self._speed = 0, 1.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(ports.PortError):
            if self._level:
                self.listen(wire.SILENT)
        ports.close(self._transport)

    def describe(self) -> dict[str, Any]:
        """What the board says of itself. `session` then names the boot that said it."""
        text, session = b"", None
        while True:
            asked = time.monotonic()
            data = self.request(wire.DESCRIBE, len(text))
            if session not in (None, self.session):
                text, session = b"", None
                continue
            # Not from the first request, which may have waited for a boot. Our span holds the
            # board's, so a delay on our side cannot pass for speed.
            if len(text) <= wire.CHUNK:
                our_start, its_start = asked, self._ticks
            text, session = text + data, self.session
            if len(data) < wire.CHUNK:
                break
        its_seconds = ((self._ticks - its_start) & wire.INDEX_MASK) / 1000
        self._speed = max(1, its_seconds / max(1e-3, time.monotonic() - our_start))
        return read_description(text)

    def write_file(self, data: bytes, progress: Callable[[float], None] | None = None) -> None:
        """Leave it on the board, for a request to commit."""
        for offset in range(0, len(data), wire.CHUNK):
            self.request(wire.WRITE, offset, data[offset : offset + wire.CHUNK])
            if progress:
                progress(offset / len(data))

    def read_file(self) -> bytes:
        """What the last request to export has left on the board."""
        data = bytearray()
        while len(chunk := self.request(wire.READ, len(data))) == wire.CHUNK:
            data += chunk
        return bytes(data + chunk)

    def request(self, kind: int, offset: int = 0, data: bytes = b"") -> bytes:
        """Send it until it is answered, and return the reply's data."""
        number, line = self._line(kind, offset, data)
        begun = time.monotonic()
        for attempt in count():
            # Slower and slower, so as not to flood a board that is busy or booting.
            self._write(line + (_LEAVE_RAW_REPL if attempt % 10 == 6 else b""))
            resend = time.monotonic() + _RESEND_SECONDS * (1 + attempt // 10)
            while time.monotonic() < resend:
                for frame in self._read():
                    (answered, done, ticks), reply = frame.fields(wire.REPLY_BODY)
                    if answered == number:
                        self.session, self._is_starting, self._failure = frame.session, False, ""
                        self._ticks = ticks
                        if not done:
                            raise RefusedError(printable(reply.decode(errors="replace")))
                        return reply
            if self._splitter.pending.endswith(_PROMPT):
                self._start()
            elif self._splitter.pending.rstrip() in _OPEN_PROMPTS:
                self._write(_CANCEL)
            if time.monotonic() - begun > self._patience:
                break
        raise NotRunningError(f"no answer from modecast on {self.port.name}: run `modecast doctor`")

    def listen(self, level: int) -> None:
        """Ask for telemetry at this level, and keep asking while `receive` is called."""
        self._level, self._beat_time = level, time.monotonic()
        lease_ms = round(_LEASE_MS * self._speed) & wire.INDEX_MASK
        self._write(self._line(wire.HEARTBEAT, lease_ms, bytes([level]))[1])

    def receive(self) -> list[Frame]:
        """The telemetry that has come, after a short wait if there is none."""
        self._read()
        frames = list(self._frames)
        self._frames.clear()
        return frames

    def _read(self) -> list[Frame]:
        """Queue the telemetry, and return the replies."""
        if self._level and time.monotonic() - self._beat_time > _HEARTBEAT_SECONDS:
            self.listen(self._level)
        line = self._transport.serial
        with self.port.guard():
            data = line.read(max(1, line.in_waiting))
        replies = []
        for item in self._splitter.feed(data):
            if isinstance(item, str):
                self._note(item)
            elif item.kind == wire.REPLY and len(item.body) >= _SHORTEST_REPLY:
                replies.append(item)
            elif self._level and chr(item.kind).islower():
                self._frames.append(item)
        return replies

    def _note(self, line: str) -> None:
        if PREFIX in line:
            self.notices.append(printable(line.partition(PREFIX)[2]))
        if _PROMPT.decode().strip() in line or line == _START:
            self._is_starting = line.lstrip("> ") == _START
        elif self._is_starting and PREFIX in line:
            self._failure = f"the board says: {self.notices[-1]}"
        elif self._is_starting and re.match(r"\w+Error", line):
            self._failure = f"the firmware does not start ({printable(line)}): run `modecast flash`"

    def _start(self) -> None:
        """The board is at its REPL. A reboot could start a program that its user has stopped."""
        if self._failure or not self._may_start:
            raise NotRunningError(self._failure or "the firmware is not running")
        if time.monotonic() - self._start_time > 1:
            self._start_time = time.monotonic()
            self.notices.clear()
            self._write(_START.encode() + b"\r")

    def _line(self, kind: int, index: int, data: bytes) -> tuple[int, bytes]:
        number = next(self._numbers) & 0xFFFF
        header = struct.pack(wire.HEADER, kind, number, random.randrange(1, 1 << 16), index)
        # A REPL ends its lines with a carriage return.
        return number, bytes(wire.encode(header + data)) + b"\r"

    def _write(self, data: bytes) -> None:
        with self.port.guard():
            self._transport.serial.write(data)
