"""Find the table in the head of a text file: its encoding, dialect, header and columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import charset_normalizer

from . import cells
from .dates import COMPACT_DATE, is_date
from .names import is_unit
from .source import Source
from .table import HEAD_ROWS, Column

MAX_COLUMNS = 1000
HEAD_BYTES = 1 << 20
_DELIMITERS = [",", ";", "\t", "|", " "]
# Left to choose among all code pages, a table of digits with one µ in it comes out as any of them.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_ENCODING_BYTES = 1 << 16
_SAMPLE_ROWS = 40
_SAMPLE_CHARACTERS = 2000
_BINARY_KINDS = {
    b"PK\x03\x04": "a zip archive or a workbook",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"PAR1": "a Parquet file",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a numpy file",
}
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
_RULE = re.compile(r"[-=: ]*[-=][-=: ]*")
_REMARK = re.compile(r"\s*(#(?![\w/]+[!?]?(?:[,;\t]|\s*$))|//|%|```)")


@dataclass
class Layout:
    """`skip` lines come before the data. `headings` are the rows of names and units."""

    encoding: str
    delimiter: str
    quote: str
    skip: int
    header_line: int | None
    preamble: list[str]
    headings: list[list[str]]
    columns: list[Column]


def is_remark(line: str) -> bool:
    return bool(_REMARK.match(line))


def split(lines: Iterable[str], delimiter: str, quote: str) -> Any:
    """A `csv.reader` of the lines."""
    if delimiter == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)


def find_layout(source: Source, head: bytes) -> Layout:
    encoding = _encoding(source, head)
    text = head.decode(encoding, "replace").replace("\0", "")
    lines = io.StringIO(text, newline=None).readlines()
    _check_size(source, lines, len(head) == HEAD_BYTES)
    if len(head) == HEAD_BYTES:
        lines.pop()
    lines = lines[: HEAD_ROWS + 1000]
    content = [line for line in lines if re.search(r"\w", line) and not is_remark(line)]
    if not content:
        raise source.error("it is empty")
    delimiter, quote = _dialect(content)
    if delimiter == "," and _is_one_column(content):
        delimiter = ";"
    rows: list[list[str]] = []
    starts = [0]
    reader = split(lines, delimiter, quote)
    with suppress(csv.Error):  # The rows are read again later, and the fault reported then.
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)

    numeric = _numeric_columns(rows)
    if not numeric:
        raise source.error("it has no rows of numbers")
    first = _first_data_row(rows, numeric)
    headings = _headings(rows[:first], numeric)
    if not headings and _is_numbered_header(rows[first:]):
        headings = [first]
    body = headings[-1] + 1 if headings else first
    if headings and body < len(rows) and _RULE.fullmatch("".join(rows[body])):
        body += 1
    above = starts[headings[0] if headings else first]
    data = [row for row in rows[body:] if len(row) > numeric[0] and not is_remark(row[0])]
    heading_rows = [rows[index] for index in headings]
    columns = _columns(source, heading_rows, data, delimiter)
    if not headings and any(map(cells.is_text, (cell for row in rows[:first] for cell in row))):
        source.warn(
            f"no line above line {above + 1} has a name for each of its {len(columns)} columns, "
            "so they are numbered"
        )
    header_line = above + 1 if headings else None
    return Layout(
        encoding, delimiter, quote, starts[body], header_line, lines[:above], heading_rows, columns
    )


def _encoding(source: Source, head: bytes) -> str:
    for magic, kind in _BINARY_KINDS.items():
        if head.startswith(magic):
            raise source.error(f"it is binary ({kind}), not text; export it as CSV")
    sample = head[:_ENCODING_BYTES]
    if len(head) > len(sample) and b"\0" not in sample:
        sample = sample[: sample.rfind(b"\n") + 1] or sample
    # A table is not prose, so no text is too messy to be one.
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=20)
    # Its ranking is made for prose too, and can put a code page above valid UTF-8.
    utf_8 = (m for m in matches if "utf_8" in m.could_be_from_charset and "\0" not in str(m)[:9])
    match = next(utf_8, None) or matches.best()
    text = str(match).rstrip("\0")
    controls, plain = len(_CONTROL.findall(text)), len(text.encode("ascii", "ignore"))
    if match is None or 50 * controls > len(text) or 3 * plain < len(text):
        raise source.error("it is binary, not CSV text or an MCAP log")
    return "utf-8-sig" if match.encoding in ("ascii", "utf_8") else match.encoding


def _check_size(source: Source, lines: list[str], is_partial: bool) -> None:
    for line in lines:
        if len(line) > MAX_COLUMNS:
            count = max(map(line.count, _DELIMITERS[:-1])) + 1
            if (count := max(count, len(line.split()))) > MAX_COLUMNS:
                raise source.error(f"it has {count:,} columns; the limit is {MAX_COLUMNS:,}")
    if is_partial and len(lines) < 4:
        raise source.error("its lines are too long to be rows of a table")


def _dialect(lines: list[str]) -> tuple[str, str]:
    """The delimiter and the quote."""
    # The later lines are past any preamble, and the very last may be cut off.
    count = min(_SAMPLE_ROWS, max(2, _SAMPLE_CHARACTERS // len(lines[-1])), len(lines) // 2 + 1)
    sample = [line.strip(" \n") for line in lines[-count - (len(lines) > 3) :][:count]]
    text, marks = "\n".join(sample), _possible_delimiters(sample)
    if len(marks) == 1 and "'" not in text:
        return marks[0], '"'  # With nothing to choose, spare the 0.1 s that the import takes.
    from clevercsv import Sniffer

    dialect = Sniffer().sniff(text[: 2 * _SAMPLE_CHARACTERS], marks)
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    return (dialect and dialect.delimiter) or marks[0], quote


def _possible_delimiters(sample: list[str]) -> list[str]:
    """CleverCSV would take the space in a date, or a decimal comma, for the delimiter."""
    marks = [mark for mark in _DELIMITERS if 2 * sum(mark in line for line in sample) > len(sample)]
    rare = [mark for mark in marks if mark not in ", "]
    if "," not in marks:
        return rare or marks or [","]
    pieces = re.split(f"[{''.join(rare) or ' '}\n]", "\n".join(sample))
    if rare:
        with_comma = [piece.strip(' "') for piece in pieces if re.search(r'\d"?,', piece)]
        return rare if all(map(cells.is_value, with_comma)) else [",", *rare]
    is_spaced = " " in marks and all(map(cells.is_number, filter(None, pieces)))
    return [" " if is_spaced and not any(piece.endswith(",") for piece in pieces) else ","]


def _is_one_column(lines: list[str]) -> bool:
    """One name above numbers such as 1,5."""
    is_name = "," not in lines[0] and cells.is_text(lines[0])
    return is_name and all(re.fullmatch(r"\s*-?\d+(,\d+)?\s*", line) for line in lines[1:])


def _spread(items: list, count: int) -> list:
    return items[:: max(1, len(items) // count)]


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    """The columns that hold numbers or dates in most rows of the table."""
    rows = [row for row in rows if any(row) and not is_remark(row[0])]
    sample = [
        {index for index, cell in enumerate(row) if cells.is_value(cell)}
        for row in _spread(rows[len(rows) // 2 :], _SAMPLE_ROWS)
    ]
    counts = Counter(index for found in sample for index in found)
    most = max(counts.values(), default=0)
    return sorted(index for index, count in counts.items() if 2 * count > most)


def _picked(row: list[str], numeric: list[int]) -> list[str]:
    return [row[index] if index < len(row) else "" for index in numeric]


def _first_data_row(rows: list[list[str]], numeric: list[int]) -> int:
    """Where a run of data begins; a lone number above the header is not one."""

    def is_data(row: list[str]) -> bool:
        picked = _picked(row, numeric)
        values, texts = sum(map(cells.is_value, picked)), sum(map(cells.is_text, picked))
        return len(row) > numeric[-1] and values > texts and not cells.is_text(picked[0])

    run: list[int] = []
    longest: list[int] = []
    for index, row in enumerate(rows):
        if is_data(row):
            run.append(index)
            longest = max(longest, run, key=len)
            if len(run) == 3:
                break
        elif any(map(cells.is_text, _picked(row, numeric))):
            run = []
    return longest[0] if longest else len(rows) - 1


def _headings(rows: list[list[str]], numeric: list[int]) -> list[int]:
    """The row of names, then the row of units if there is one."""

    def candidates() -> Iterator[int]:
        for index in reversed(range(len(rows))):
            row = rows[index]
            picked = _picked(row, numeric)
            texts, values = sum(map(cells.is_text, picked)), sum(map(cells.is_value, picked))
            numbered = texts and _is_count([cell for cell in picked if cells.is_value(cell)])
            is_full = len(row) > numeric[-1] and 2 * (texts + values) >= len(numeric)
            if (is_full and texts and (texts > values or numbered)) or _is_units(row):
                yield index

    found = list(islice(candidates(), 2))
    if len(found) == 2 and _is_units(rows[found[0]]) and not _is_units(rows[found[1]]):
        between = rows[found[1] + 1 : found[0]]
        if not any(map(any, between)):
            return found[::-1]
    return found[:1]


def _is_units(row: list[str]) -> bool:
    units = [cell for cell in row if not cells.is_missing(cell)]
    return bool(units) and 2 * sum(map(is_unit, units)) > len(units)


def _is_count(row: list[str]) -> bool:
    first = 1 if row[:1] == ["1"] else 0
    return len(row) > 1 and row == [str(first + index) for index in range(len(row))]


def _is_numbered_header(rows: list[list[str]]) -> bool:
    """Names 0, 1, 2 above fractions, as pandas writes an array."""
    names = [cell for cell in rows[0] if cell]
    below = [cell for row in rows[1:3] for cell in row[-len(names) :]]
    return _is_count(names) and bool(below) and all("." in cell for cell in below)


def _columns(
    source: Source, headings: list[list[str]], data: list[list[str]], delimiter: str
) -> list[Column]:
    names, units = ([cell.strip() for cell in row] for row in [*headings, [], []][:2])
    if names:
        names[0] = re.sub(r"^(#|//|%)\s*(?=\w)", "", names[0])
        if delimiter == " " and names[0] in ("#", "//", "%"):
            names.pop(0)
    data = [row for row in data[:HEAD_ROWS] if row not in headings]
    widths = Counter(map(len, data))
    width = max(len(names), max(widths, key=lambda width: (widths[width], width), default=0))
    table = [*zip_longest(*data, fillvalue=""), *[()] * width][:width]
    samples = [_spread(list(filter(str.strip, column)), _SAMPLE_ROWS) for column in table]
    marks = _decimal_marks(source, samples, delimiter)
    columns: dict[str, Column] = {}
    for index, (given, unit) in enumerate(
        zip(_padded(names, width), _padded(units, width), strict=True)
    ):
        name = cells.unguarded(" ".join(given.split()))
        while not name or name in columns:
            name = f"{name}_{index + 1}" if name else f"column{index + 1}"
        kind = _kind(name, samples[index])
        columns[name] = Column(name, kind, unit, table[index], marks[index], bool(given))
    return list(columns.values())


def _padded(row: list[str], width: int) -> list[str]:
    return (row + [""] * width)[:width]


def _decimal_marks(source: Source, samples: list[list[str]], delimiter: str) -> list[str]:
    """A column that does not show its decimal mark has that of the others."""
    marks = [cells.decimal_mark(sample) for sample in samples]
    usual = max(".,", key=marks.count)
    if not any(marks):
        doubts = (cell for sample in samples for cell in sample if "," in cell)
        if doubt := next(filter(cells.is_number, doubts), None):
            usual = "." if delimiter == "," else ","
            source.warn(f"{doubt!r} is read as {cells.number(doubt, usual):g}")
    return [mark or usual for mark in marks]


def _kind(name: str, sample: list[str]) -> str:
    present = [cell for cell in sample if not cells.is_missing(cell)]
    if not present:
        return "empty"
    if re.search("date|day", name.lower()) and all(re.fullmatch(COMPACT_DATE, c) for c in present):
        return "date"
    for kind, test in (("number", cells.is_number), ("date", is_date)):
        if 2 * sum(map(test, present)) >= len(present):
            return kind
    return "text"
