"""The recording, in a loop, at whatever rate the chip asks for."""

# ruff: noqa: B905 (MicroPython has no strict zip)

from struct import unpack_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import BinaryIO

_ROW_BYTES = 24
_BLOCK_ROWS = 256


class Motion:
    def __init__(self, file: "BinaryIO", rate: float) -> None:
        self.row: float = 0
        self.stuck = False
        self._file = file
        self._rate = rate
        self._rows = file.seek(0, 2) // _ROW_BYTES
        self._block = bytearray(_BLOCK_ROWS * _ROW_BYTES)
        self._block_number = -1
        self._last: Sequence[float] = ()

    def next(self, chip_rate: float) -> "Sequence[float]":
        """In m/s² and rad/s. A slower chip averages the rows it spans, as its filter would."""
        step = self._step(chip_rate)
        if not (self.stuck and self._last):
            if step < 1.5:
                self._last = self._between_rows(self.row)
            else:
                count = round(step)
                points = [self._between_rows(self.row + i * step / count) for i in range(count)]
                self._last = [sum(axis) / count for axis in zip(*points)]
        self.row += step
        return self._last

    def skip(self, samples: int, chip_rate: float) -> None:
        self.row += samples * self._step(chip_rate)

    def _step(self, chip_rate: float) -> float:
        # A rate measured from rounded times is a little off, and should not blur every row.
        step = self._rate / chip_rate
        return 1 if 0.999 < step < 1.001 else step

    def _between_rows(self, row: float) -> "Sequence[float]":
        whole = int(row)
        before = self._at(whole)
        if row == whole:
            return before
        return [a + (b - a) * (row - whole) for a, b in zip(before, self._at(whole + 1))]

    def _at(self, row: int) -> "Sequence[float]":
        number, place = divmod(row % self._rows, _BLOCK_ROWS)
        if number != self._block_number:
            self._file.seek(number * len(self._block))
            self._file.readinto(self._block)  # type: ignore[attr-defined]
            self._block_number = number
        return unpack_from("<6f", self._block, place * _ROW_BYTES)
