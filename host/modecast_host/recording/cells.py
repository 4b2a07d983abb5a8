"""What one cell holds: a number in some spelling, a date, nothing, or text."""

import math
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..output.files import as_cell
from .dates import is_date
from .table import CellError

_MISSING = re.compile(r"|-+|[–—?.]|n/?a|null|none|nil|missing|ovf|-?nan(\(\w*\))?|#[\w/]+[!?]?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_BACK_MINUS = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{mark}\d*)?")
    for mark, group in (".,", ",.")
}


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip().lower()))


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running the text as a formula."""
    return text[1:] if as_cell(text[1:]) == text else text


def number(cell: str, mark: str = ".") -> float:
    """`mark` is the decimal mark, which settles whether 1,234 is about one or about a thousand."""
    if is_missing(cell):
        return math.nan
    text = (
        unicodedata.normalize("NFKC", cell)
        .strip()
        .removesuffix(";")
        .replace("−", "-")
        .replace("–", "-")
    )
    text = _SPACED_THOUSANDS.sub("", text)
    if match := _BACK_MINUS.fullmatch(text):
        text = "-" + (match[1] or match[2])
    if _GROUPED[mark].fullmatch(text):
        text = text.replace("," if mark == "." else ".", "")
    if "_" in text:
        raise ValueError(cell)
    return float(text.replace(",", "."))


def is_number(cell: str) -> bool:
    for mark in ".,":
        try:
            return not math.isnan(number(cell, mark))
        except ValueError:
            continue
    return False


def is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def is_text(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def decimal_mark(cells: Sequence[str]) -> str | None:
    """None if no cell shows which it is."""
    for cell in map(str.strip, cells):
        last = max(".,", key=cell.rfind)
        other = "," if last == "." else "."
        if last in cell and is_number(cell):
            if cell.count(last) > 1:
                return other
            if not _GROUPED[other].fullmatch(cell):
                return last
    return None


def numbers(cells: Sequence[str], mark: str) -> np.ndarray:
    joined = "\0".join(cells)
    if "_" not in joined and not (mark == "," and "." in joined):
        plain = joined.replace(",", ".").split("\0") if mark == "," else cells
        try:
            return np.array([cell or "nan" for cell in plain], dtype=float).reshape(len(cells))
        except ValueError:
            pass  # Some cell has a rarer spelling, or is wrong.
    result = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            result[row] = number(cell, mark)
        except ValueError:
            raise CellError(row) from None
    return result
