"""The recent past: the ring, and at high rates a short second one of undecimated samples."""

from .arrays import Array, const, dot, np, raw, zeros
from .embedding import Embedding
from .plan import SPARE_ROWS, Plan
from .ring import Ring

_MAX_ANCHORS = const(64)
# In variances, as a mean over channels.
_MAX_ANCHOR_SIZE = const(6.0)


class History:
    def __init__(self, plan: Plan) -> None:
        self.ring = Ring(plan.ring_rows, plan.channels, 2 if plan.is_lean else plan.stride)
        self._rings = [(self.ring, plan.response_rows)]
        self._length = plan.response_rows
        self._anchor = 0
        self._fine = None
        if plan.fine_rows:
            self._fine = Ring(plan.fine_rows + SPARE_ROWS, plan.channels, 4)
            self._rings.append((self._fine, plan.fine_rows))
        if plan.decimation > 1:
            self._share = 1 / plan.decimation
            self._row = zeros(plan.channels)

    def push_decimated(self, embedding: Embedding, ends_row: bool) -> None:
        if self._fine is not None:
            self._fine.push(embedding.newest_raw)
        # Summed less the level, which 32 bits hold more exactly. It moves only between rows.
        row = self._row
        row += embedding.first_tap
        if ends_row:
            row *= self._share
            row += embedding.level
            self.ring.push(raw(row))
            row -= row

    def fill(self, channel: int, value: float) -> None:
        for ring, _ in self._rings:
            ring.fill(channel, value)

    def spare_rows(self, rows: int) -> int:
        """How many moments among the last `rows` have a whole response after them."""
        return len(self.ring.latest(rows)) - self._length

    def next_response(self, level: Array, weights: Array) -> Array:
        # The moment wanders, or a motion in step with the calls would be seen at one phase only.
        self._anchor = (self._anchor * 21 + 7) % 251
        return self._response(self._anchor % SPARE_ROWS, level, weights)

    def recent_response(self, spare_rows: int, level: Array, weights: Array) -> "tuple[Array, int]":
        """The sum of responses to moments spread over `spare_rows`, and their number."""
        count = min(spare_rows, _MAX_ANCHORS)
        response = zeros(sum(length for _, length in self._rings))
        for index in range(count):
            back = index if count == spare_rows else int(index * 0.618034 % 1 * spare_rows)
            response += self._response(back, level, weights)
        return response, count

    def _response(self, back: int, level: Array, weights: Array) -> Array:
        parts = []
        for ring, length in self._rings:
            rows = ring.rows()
            spare = len(rows) - length
            start = spare - 1 - back % spare
            parts.append(_free_response(rows, start, length, level, weights))
        return parts[0] if len(parts) == 1 else np.concatenate(tuple(parts))


def _free_response(rows: Array, start: int, length: int, level: Array, weights: Array) -> Array:
    """What follows row `start`, times that row, summed over channels with `weights`."""
    anchor = rows[start] - level
    # A moment that lies far out, such as a jolt, has a bounded say.
    size = float(dot(anchor * anchor, weights))
    anchor *= weights * (1.0 if size < _MAX_ANCHOR_SIZE else _MAX_ANCHOR_SIZE / size)
    response = dot(rows[start + 1 : start + 1 + length], anchor)
    response -= float(dot(level, anchor))
    return response
