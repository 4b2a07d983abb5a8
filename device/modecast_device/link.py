"""Frames in and out, on the REPL's own port."""

import select
import struct
import sys
from struct import pack_into
from time import ticks_add, ticks_diff, ticks_ms  # type: ignore[attr-defined]

from modecast import wire
from modecast.arrays import FLOAT_BYTES
from modecast.wire import SAMPLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MAX_LEASE_MS = 600_000


class Link:
    """`level` is what the host wants to be sent, until its lease runs out."""

    def __init__(self, channels: int) -> None:
        self.level = wire.SILENT
        self.session = self._sequence = self._expiry = self._lease_ms = 0
        self._line = bytearray()
        self._read, self._write = sys.stdin.buffer.read, sys.stdout.buffer.write
        self._channels = channels
        self._sample: Any = None
        self.set_state(0, 0.0, "")
        self._poll = select.poll()
        self._poll.register(sys.stdin, select.POLLIN)

    def send(self, kind: int, index: int, body: str, fields: "Any", tail: bytes = b"") -> None:
        self._sequence = self._sequence + 1 & 0xFFFF
        frame = struct.pack(wire.HEADER + body, kind, self._sequence, self.session, index, *fields)
        self._send(wire.encode(frame + tail))

    def set_state(self, regime: int, novelty: float, name: str) -> None:
        """What the samples to come will carry."""
        row = 4 * self._channels
        start, end = wire.HEADER_SIZE + row, wire.HEADER_SIZE + 3 * row
        state = struct.pack("<" + wire.EVENT_BODY, regime, novelty) + name.encode()
        if not self._sample or len(self._sample[2]) != end + len(state):
            line = wire.Line(end + len(state))
            frame, layout = line.frame, f"{wire.HEADER}{self._channels}f"
            self._sample = line, layout, frame, frame[start : start + row], frame[start + row : end]
        self._sample[2][end:] = state

    def send_sample(self, index: int, values: "Any", ahead: "Any", spread: "Any") -> None:
        sequence = self._sequence = self._sequence + 1 & 0xFFFF
        line, layout, frame, ahead_bytes, spread_bytes = self._sample
        pack_into(layout, frame, 0, SAMPLE, sequence, self.session, index, *values)
        if FLOAT_BYTES == 4:
            ahead_bytes[:] = ahead.tobytes()
            spread_bytes[:] = spread.tobytes()
        else:
            ahead_bytes[:] = struct.pack(f"<{len(ahead)}f", *ahead)
            spread_bytes[:] = struct.pack(f"<{len(spread)}f", *spread)
        self._send(line.seal())

    def _send(self, line: bytearray) -> None:
        start = ticks_ms()
        self._write(line)
        # A write this slow means that nobody reads the port.
        if ticks_diff(ticks_ms(), start) > self._lease_ms >> 3:
            self.level = wire.SILENT

    def receive(self) -> "bytes | None":
        """Drain stdin, so that Ctrl-C can get in, up to the end of the next request."""
        # Bounded, so that a flood cannot stop the sampling.
        for _ in range(2 * wire.MAX_REQUEST):
            byte = self._poll.poll(0) and self._read(1)
            if not byte:
                break
            if byte == b"\n":
                frame = wire.decode(self._line)
                self._line = bytearray()
                if frame and self._is_request(frame):
                    return frame
            elif byte == wire.MARK or len(self._line) > wire.MAX_REQUEST:
                self._line = bytearray()
            else:
                self._line += byte
        if self.level and ticks_diff(self._expiry, ticks_ms()) < 0:
            self.level = wire.SILENT
        return None

    def _is_request(self, frame: bytes) -> bool:
        kind, _, session, lease_ms = struct.unpack_from(wire.HEADER, frame)
        if kind > ord("Z"):
            return False  # our own, echoed by a port that is not yet set to raw
        # The host's first number after a boot names that boot.
        self.session = self.session or session
        if kind != wire.HEARTBEAT:
            return True
        self.level, self._lease_ms = frame[-1], min(lease_ms, _MAX_LEASE_MS)
        self._expiry = ticks_add(ticks_ms(), self._lease_ms)
        return False
