"""What the reader needs of a file format: named columns, a look at the head, and blocks of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ..horizon import Horizon

HEAD_ROWS = 12_000


class CellError(ValueError):
    """Row `row` of a column cannot be read."""

    def __init__(self, row: int) -> None:
        self.row = row


@dataclass
class Column:
    """`kind` is number, date, text or empty. `cells` are those of the head."""

    name: str
    kind: str
    unit: str = ""
    cells: Sequence[str] = ()
    mark: str = "."
    is_named: bool = True


@dataclass
class Block:
    """Consecutive rows of the columns asked for. `lines` says where each row is in the file."""

    numbers: np.ndarray
    texts: list[list[str]]
    lines: Sequence[int]
    progress: float


@dataclass
class Facts:
    """If the file is a log: its board's `horizon` and `options`, and its sample columns."""

    format: str
    place: str = "line"
    rate: float | None = None
    horizon: Horizon | None = None
    log_channels: list[int] | None = None
    options: dict[str, int | str] = field(default_factory=dict)
    details: dict[str, str | int | None] = field(default_factory=dict)


class Table(Protocol):
    columns: list[Column]
    facts: Facts

    def blocks(self, numbers: list[int], texts: list[int]) -> Iterator[Block]: ...


def first_rows(blocks: Iterator[Block], count: int | None) -> Iterator[Block]:
    """The blocks up to row `count`, or all of them."""
    for block in blocks:
        if count is not None and (count := count - len(block.lines)) <= 0:
            kept = slice(len(block.lines) + count)
            texts = [column[kept] for column in block.texts]
            yield Block(block.numbers[kept], texts, block.lines[kept], 1.0)
            return
        yield block
