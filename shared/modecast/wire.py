"""The frames that a board and a host exchange, one to a line. docs/formats.md describes them."""

from binascii import a2b_base64, b2a_base64, crc32
from struct import pack, pack_into

VERSION = 1
# To a REPL, a frame that reaches it by mistake is a comment.
MARK = b"#"
# Kind, sequence number, session, index.
HEADER = "<BHHI"
HEADER_SIZE = 9
# The index wraps where a 32-bit board's integers would move to the heap.
INDEX_MASK = 0x3FFFFFFF
# Data per request or reply: a line then fits the smallest stdin buffer, of 127 bytes.
CHUNK = 72
MAX_REQUEST = 127

# From the board.
SAMPLE, EVENT, GAP, STATUS, REPLY = b"segtr"
# From the host.
HEARTBEAT, DESCRIBE, WRITE, COMMIT, SAVE, EXPORT, READ, RESTART = b"HDWCSERN"
# In place of an offset, with EXPORT.
AND_SAVE = 1

# What a heartbeat asks for.
SILENT, EVENTS, EVERYTHING = 0, 1, 2
# Why samples are lost.
OVERFLOW, BUS_ERROR, STUCK, NO_MEMORY = 0, 1, 2, 3

# Regime and novelty; the regime's name follows. In a sample, three rows of floats come first:
# the values, the forecast and the spread.
EVENT_BODY = "Bf"
# Samples lost, and why.
GAP_BODY = "IB"
# Microseconds per sample; samples lost, overflows and I2C errors since boot; stuck.
STATUS_BODY = "IIIIB"
# The request's sequence number, whether it was carried out, and the board's clock in
# milliseconds; data or the reason follows.
REPLY_BODY = "HBI"


class Line:
    """Buffers for frames of one size, as garbage is a large part of what a board spends."""

    def __init__(self, size: int) -> None:
        data = bytearray(size + 4)
        line = bytearray(MARK + b2a_base64(data))
        self.frame = memoryview(data)[:size]
        self._buffers = data, size, memoryview(line)[1:], line

    def seal(self) -> bytearray:
        """The line for what `frame` now holds."""
        data, size, text, line = self._buffers
        pack_into("<I", data, size, crc32(self.frame))
        text[:] = b2a_base64(data)
        return line


def encode(frame: bytes) -> bytearray:
    line = Line(len(frame))
    line.frame[:] = frame
    return line.seal()


def decode(text: "bytes | bytearray") -> "bytes | None":
    """The frame in the text that follows a mark, or None if it is damaged."""
    try:
        data = a2b_base64(text)
    except Exception:  # micropython-lib's binascii raises no subclass of it
        return None
    frame = data[:-4]
    if len(frame) < HEADER_SIZE or pack("<I", crc32(frame)) != data[-4:]:
        return None
    return frame
