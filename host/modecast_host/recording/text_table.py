"""The rows of a delimited text file, a block at a time."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from . import cells
from .layout import HEAD_BYTES, Layout, find_layout, is_remark, split
from .log_facts import log_horizon, log_options, log_rate
from .log_format import LOG_MARK
from .names import words
from .source import Source
from .table import Block, CellError, Facts

_BLOCK_CHARACTERS = 1 << 18
_MAX_LINE = 1 << 20
_DIGITS = "0123456789-+."
_SUMMARY = re.compile(r"\W*((grand |sub)?totals?|sum|mean|average)\b", re.IGNORECASE)
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_HERTZ = re.compile(_NUMBER + r"\W{0,2}(k?)(?:hz|sps|samples/s)\b")
_RATE_WORDS = r"(?:sampl\w*[ _]?(?:rate|freq\w*)|\b(?:rate|frequency|odr|fs))"
_NAMED_RATE = re.compile(_RATE_WORDS + r"(?:\W*hz)?\W+" + _NUMBER + r"()\W*$")
_OTHER_HERTZ = re.compile(r"(filter|cut.?off|pass|bandwidth|lpf|hpf)\D*[\d.,]+\W{0,2}k?hz")


class TextTable:
    def __init__(self, source: Source) -> None:
        self._source = source
        with source.open() as stream:
            self._layout = layout = find_layout(source, stream.start(HEAD_BYTES))
        self.columns = layout.columns
        self.facts = Facts("text", rate=_stated_rate(source, layout))
        self.facts.details = {
            "encoding": layout.encoding.removesuffix("-sig").replace("_", "-"),
            "delimiter": layout.delimiter,
            "header_line": layout.header_line,
        }
        self._read_log_facts()
        # A row may stop short of columns that hold only text, or that are often empty.
        self._least = 1 + max(
            (
                index
                for index, column in enumerate(self.columns)
                if column.kind in ("number", "date")
                and column.cells.count("") * 10 <= len(column.cells) + 10
            ),
            default=0,
        )

    def blocks(self, numbers: list[int], texts: list[int]) -> Iterator[Block]:
        layout = self._layout
        with self._source.open() as stream:
            file = io.TextIOWrapper(io.BufferedReader(stream), layout.encoding, "backslashreplace")
            line = 1 + sum(1 for _ in islice(file, layout.skip))
            text = self._next_text(file, line)
            while text:
                lines = text.removesuffix("\n").split("\n")
                following = self._next_text(file, line + len(lines))
                if not following:
                    self._trim_end(lines, line, not text.endswith("\n"), stream.is_cut)
                block = self._plain_block(lines, line, numbers, texts) or self._careful_block(
                    lines, line, numbers, texts
                )
                block.progress = stream.progress() if following else 1.0
                if len(block.lines):
                    yield block
                text, line = following, line + len(lines)

    def _read_log_facts(self) -> None:
        found = [words(column.name) for column in self.columns]
        if words(LOG_MARK) in found:
            marks = self.columns[found.index(words(LOG_MARK))].cells
            pairs = re.findall(r"(\w+)=(\S+)", "".join(marks[:1]))
            # A log that was cut down by hand has lost its first row, and these with it.
            self.facts.rate = rate = log_rate(self._source, dict(pairs)) if pairs else None
            self.facts.horizon = log_horizon(dict(pairs), rate) if rate else None
            self.facts.options = log_options(dict(pairs))
            channels = [i for i, name in enumerate(found) if f"{name} forecast" in found]
            self.facts.log_channels = channels or None
            self.facts.format = "CSV log"

    def _next_text(self, file: io.TextIOWrapper, line: int) -> str:
        """Whole lines, which do not end inside a quoted cell."""
        text = file.read(_BLOCK_CHARACTERS) + (rest := file.readline(_MAX_LINE))
        if len(rest) == _MAX_LINE and rest.strip("\0"):
            line += text.count("\n", 0, -1)
            raise self._source.error(f"line {line} is too long to be a row of a table")
        if text.count(self._layout.quote) % 2:
            for _ in range(100):
                text += (rest := file.readline(_MAX_LINE))
                if rest.count(self._layout.quote) % 2:
                    break
        # A card that lost power holds zeros where the last rows should be.
        text = text.rstrip("\0\x1a")
        return re.sub(r"\0+(?=\W)", "", text) if "\0" in text else text

    def _trim_end(self, lines: list[str], first: int, is_open: bool, is_cut: bool) -> None:
        if is_cut or (is_open and self._looks_cut(lines)):
            line = first + len(lines) - is_open
            self._source.warn(f"line {line} is cut off, and is left out")
            del lines[len(lines) - is_open :]
        while lines and not lines[-1].strip(f' \t"{self._layout.delimiter}'):
            lines.pop()

    def _looks_cut(self, lines: list[str]) -> bool:
        """Whether a last line with no line end stops sooner than the rows of the head do."""
        layout = self._layout
        try:
            row = next(split(lines[-1:], layout.delimiter, layout.quote))
        except csv.Error:
            return True
        if not any(map(re.compile(r"[\d-]").search, row)):
            return False
        least = len(self.columns) if self.facts.log_channels else self._least
        if len(row) < least or lines[-1].count(layout.quote) % 2:
            return True
        column = self.columns[min(len(row), len(self.columns)) - 1]
        last, earlier = row[-1].strip(), [cell.strip() for cell in column.cells[:-1]]
        if len(row) > len(self.columns) or last in earlier or len(earlier) < 3:
            return False
        if column.kind != "number":
            return any(cell.startswith(last) for cell in earlier)
        decimals = {len(cell.partition(column.mark)[2]) for cell in earlier if cell}
        is_short = len(decimals) == 1 and len(last.partition(column.mark)[2]) < min(decimals)
        return is_short or not cells.is_number(last)

    def _plain_block(
        self, lines: list[str], first: int, numbers: list[int], texts: list[int]
    ) -> Block | None:
        """The fast way, for a block in which each line is a whole row of plain numbers."""
        layout = self._layout
        marks = {self.columns[index].mark for index in numbers}
        if set(numbers) & set(texts) or len(marks) > 1:
            return None
        if marks == {","}:
            text = "\n".join(lines)
            if "." in text or layout.delimiter == ",":
                return None
            lines = text.replace(",", ".").split("\n") if lines else []
        kinds = {index: "f8" for index in numbers} | {index: "O" for index in texts}
        fields = [(str(index), kinds.get(index, "U1")) for index in range(len(self.columns))]
        delimiter = None if layout.delimiter == " " else layout.delimiter
        try:
            with warnings.catch_warnings(action="ignore"):
                table = np.loadtxt(lines, fields, None, delimiter, quotechar=layout.quote, ndmin=1)
        except ValueError:
            return None
        written = [_texts(table[str(index)].tolist()) for index in texts]
        if marks == {","}:
            written = [[cell.replace(".", ",") for cell in column] for column in written]
        # With text in the first column, a remark or a total can pass for a row.
        others = [] if 0 in numbers else [line for line in lines if not line[:1].isdigit()]
        has_remark = any(is_remark(line) or self._is_summary(line) for line in others)
        if (
            len(table) != len(lines)
            or has_remark
            or any(layout.quote in "".join(w) for w in written)
        ):
            return None
        values = np.empty((len(table), len(numbers)))
        for place, index in enumerate(numbers):
            values[:, place] = table[str(index)]
        return Block(values, written, range(first, first + len(lines)), 0.0) if lines else None

    def _careful_block(
        self, lines: list[str], first: int, numbers: list[int], texts: list[int]
    ) -> Block:
        places, rows = [], []
        for line, row in self._rows(lines, first):
            places.append(line)
            rows.append(row)
        table = list(zip(*rows, strict=True)) or [()] * len(self.columns)
        values = np.empty((len(rows), len(numbers)))
        for place, index in enumerate(numbers):
            column = self.columns[index]
            try:
                values[:, place] = cells.numbers(table[index], column.mark)
            except CellError as error:
                cell = f"{table[index][error.row][:40]!r} in column {column.name[:40]!r}"
                problem = f"line {places[error.row]}: {cell} is not a number"
                raise self._source.error(problem) from None
        return Block(values, [_texts(table[index]) for index in texts], places, 0.0)

    def _rows(self, lines: list[str], first: int) -> Iterator[tuple[int, list[str]]]:
        layout, width = self._layout, len(self.columns)
        numeric = [i for i, column in enumerate(self.columns) if column.kind in ("number", "date")]
        key = numeric[0] if numeric else 0
        reader = split((line + "\n" for line in lines), layout.delimiter, layout.quote)
        done = 0
        try:
            for row in reader:
                line, text, spanned = first + done, lines[done], reader.line_num - done
                done = reader.line_num
                if spanned > 1 and layout.delimiter in "".join(row).partition("\n")[2]:
                    raise self._source.error(f"line {line} opens a quote and does not close it")
                is_usual = len(row) == width and row[key][-1:].isdigit() and text[0] in _DIGITS
                if is_usual or self._is_data(line, text, row):
                    yield line, row if len(row) == width else (row + [""] * width)[:width]
        except csv.Error:
            problem = f"line {first + done} opens a quote and does not close it, or is too long"
            raise self._source.error(problem) from None

    def _is_data(self, line: int, text: str, row: list[str]) -> bool:
        width = len(self.columns)
        if is_remark(text) or row in self._layout.headings:
            return False
        if not any(map(str.strip, row)):
            return len(row) == width and (width > 1 or bool(text.strip()))
        is_prose = width > 1 and not any(map(cells.is_value, row)) and self._has_words(row)
        if is_prose or self._is_summary(text):
            self._source.warn(f"line {line} is not a sample, and is left out: {text[:40]!r}")
            return False
        if len(row) < self._least or any(map(str.strip, row[width:])):
            raise self._source.error(f"line {line} has {len(row)} cells, but the table has {width}")
        return True

    def _has_words(self, row: list[str]) -> bool:
        """A label beside missing values does not count."""
        pairs = zip(self.columns, row, strict=False)
        is_whole = len(row) == len(self.columns)
        return any(cells.is_text(cell) and not (is_whole and c.kind == "text") for c, cell in pairs)

    def _is_summary(self, line: str) -> bool:
        return self.columns[0].kind != "text" and bool(_SUMMARY.match(line))


def _texts(column: Sequence[str]) -> list[str]:
    texts = list(map(str.strip, column))
    return list(map(cells.unguarded, texts)) if "'" in "".join(texts) else texts


def _stated_rate(source: Source, layout: Layout) -> float | None:
    found: dict[float, bool] = {}
    for line in layout.preamble:
        text = _OTHER_HERTZ.sub("", line.lower())
        for amount, kilo in _HERTZ.findall(text) or _NAMED_RATE.findall(text):
            rate = float(amount.replace(",", ".")) * (1000 if kilo else 1)
            found[rate] = found.get(rate, False) or bool(re.search(r"rate|sampl", text))
    found.pop(0.0, None)
    rates = [rate for rate, is_named in found.items() if is_named] or list(found)
    if len(rates) > 1:
        listed = " and ".join(f"{rate:g}" for rate in rates)
        source.warn(f"the text above the header gives {listed} Hz, so it is not used; see --rate")
    return rates[0] if len(rates) == 1 else None
