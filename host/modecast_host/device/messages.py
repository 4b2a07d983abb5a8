"""What a board says: bytes from its port, turned into checked messages and lines of text."""

import json
import re
import struct
from dataclasses import dataclass
from typing import Any

from modecast import wire

from ..errors import ModecastError

_FRAME = re.compile(re.escape(wire.MARK) + rb"([A-Za-z0-9+/]{16,}=*)")
_MAX_LINE = 4096
_GAP_REASONS = {
    wire.OVERFLOW: "overflow",
    wire.BUS_ERROR: "i2c",
    wire.STUCK: "stuck",
    wire.NO_MEMORY: "memory",
}


@dataclass(slots=True)
class Frame:
    kind: int
    sequence: int
    session: int
    index: int
    body: bytes

    def fields(self, layout: str) -> tuple[tuple, bytes]:
        """The body's fields, and the bytes behind them."""
        layout = "<" + layout
        return struct.unpack_from(layout, self.body), self.body[struct.calcsize(layout) :]


@dataclass(slots=True)
class Sample:
    index: int
    values: tuple[float, ...]
    forecast: tuple[float, ...]
    spread: tuple[float, ...]
    regime: int
    regime_name: str
    novelty: float


@dataclass(slots=True)
class Event:
    index: int
    regime: int
    regime_name: str
    novelty: float


@dataclass(slots=True)
class Gap:
    index: int
    count: int
    reason: str


@dataclass(slots=True)
class Status:
    """The board's own counts since it booted, and its cost over the last second."""

    us_per_sample: int
    lost: int
    overflows: int
    i2c_errors: int
    stuck: bool


@dataclass(slots=True)
class Notice:
    text: str


Message = Sample | Event | Gap | Status | Notice


def interpret(frame: Frame, index: int, channels: int) -> Message | None:
    """`index` takes the place of the frame's own. None if the body does not suit its kind."""
    try:
        return _unpack(frame, index, channels)
    except (struct.error, UnicodeError):
        return None


def _unpack(frame: Frame, index: int, channels: int) -> Message | None:
    if frame.kind == wire.SAMPLE:
        fields, name = frame.fields(f"{3 * channels}f{wire.EVENT_BODY}")
        values, forecast, spread = (fields[i * channels :][:channels] for i in range(3))
        return Sample(index, values, forecast, spread, fields[-2], name.decode(), fields[-1])
    if frame.kind == wire.EVENT:
        (regime, novelty), name = frame.fields(wire.EVENT_BODY)
        return Event(index, regime, name.decode(), novelty)
    if frame.kind == wire.GAP:
        count, reason = frame.fields(wire.GAP_BODY)[0]
        return Gap(index, count, _GAP_REASONS.get(reason, "unknown"))
    if frame.kind == wire.STATUS:
        cost, lost, overflows, errors, stuck = frame.fields(wire.STATUS_BODY)[0]
        return Status(cost, lost, overflows, errors, bool(stuck))
    return None


def read_description(text: bytes) -> dict[str, Any]:
    try:
        description = json.loads(text)
        version = description["wire"]
    except (ValueError, KeyError, TypeError, RecursionError):
        version = "unknown"
    if version != wire.VERSION:
        raise ModecastError(
            f"the board's wire format is {printable(str(version))}, not {wire.VERSION}: "
            "run `modecast flash`"
        )
    return description


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


class Splitter:
    """`pending` is the line that has not ended yet."""

    def __init__(self) -> None:
        self.pending = b""

    def feed(self, data: bytes) -> list[Frame | str]:
        """The whole frames, and the lines that hold none."""
        *lines, rest = (self.pending + data).split(b"\n")
        self.pending = rest[-_MAX_LINE:]
        found: list[Frame | str] = []
        for line in lines:
            # Anywhere in the line: a print may have left it open, or a line end may be lost.
            frames = [frame for text in _FRAME.findall(line) if (frame := wire.decode(text))]
            for frame in frames:
                kind, sequence, session, index = struct.unpack_from(wire.HEADER, frame)
                found.append(Frame(kind, sequence, session, index, frame[wire.HEADER_SIZE :]))
            if not frames:
                found.append(line.decode(errors="replace").strip())
        return found
