"""Write a repaired recording as CSV: its own columns first, then what was found for each."""

from collections import Counter
from pathlib import Path

import numpy as np

from ..errors import ModecastError
from ..output.csv_text import csv_file, number_lines, text_cell
from ..recording import Chunk, Recording
from .repair import Repair
from .stamps import time_cells

_ROWS_AT_ONCE = 10_000


def write_repaired(path: Path, recording: Recording, rows: Chunk, repair: Repair) -> None:
    """Rows of a forecast follow the recording's, marked as filled, and have no parts."""
    values, low, high, filled = repair.values, repair.low, repair.high, repair.filled
    if ahead := repair.forecast:
        values, low, high = map(np.vstack, zip((values, low, high), ahead, strict=True))
        filled = np.vstack([filled, np.isfinite(ahead.value)])
    extra = len(values) - len(rows)
    blocks: list[tuple[list[str], np.ndarray | list[bytes]]] = []
    if recording.time_name and rows.stamps:
        blocks.append(([recording.time_name], time_cells(recording, rows, extra)))
    elif recording.rate:
        later = rows.t[-1] + np.arange(1, extra + 1) / recording.rate
        blocks.append((["t"], np.append(rows.t, later)))
    blocks.append((repair.names, values))
    if recording.label_name and rows.labels:
        blocks.append(([recording.label_name], [*map(text_cell, rows.labels), *[b""] * extra]))
    blocks.append(([f"{name}_filled" for name in repair.names], filled.astype(np.uint8)))
    for name, parts in repair.parts.items():
        column = repair.names.index(name)
        padded = [np.append(part, np.full(extra, np.nan)) for part in parts.values()]
        table = np.column_stack([low[:, column], high[:, column], *padded])
        blocks.append(([f"{name}_{key}" for key in ("lo", "hi", *parts)], table))

    header = [name for names, _ in blocks for name in names]
    if twice := [name for name, count in Counter(header).items() if count > 1]:
        raise ModecastError(f"the output would have two columns {twice[0]!r}; choose --columns")
    with csv_file(path, header) as write:
        for start in range(0, len(values), _ROWS_AT_ONCE):
            pieces = [cells[start : start + _ROWS_AT_ONCE] for _, cells in blocks]
            write(*(piece if isinstance(piece, list) else number_lines(piece) for piece in pieces))
