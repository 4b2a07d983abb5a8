"""Read a recording: a plain CSV file, or one compressed with gzip, with a header row."""

import csv
import gzip
import io
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from modecast.plan import MAX_CHANNELS

from .errors import ModecastError

_CHUNK_ROWS = 2000
_RATE_ROWS = 12_000
_TIME_NAMES = {"t", "time", "timestamp", "seconds"}


@dataclass
class Chunk:
    """Consecutive rows. `progress` is the share of the file read so far."""

    t: np.ndarray
    values: np.ndarray
    labels: list[str] | None
    progress: float
    filled: np.ndarray
    stamps: list[str] | None = None


class Recording:
    """`rate` is None if the file has no time column and none was given."""

    def __init__(
        self,
        path: Path | str,
        rate: float | None = None,
        time: str | None = None,
        columns: str | None = None,
        labels: str | None = None,
    ) -> None:
        self.path = Path(path)
        self.name = self.path.name
        names = [name.strip() for name in next(self._rows(), (0, [], 0.0))[1]]
        self._width = len(names)
        roles = [name.lower() for name in names]
        self._time = next((i for i, role in enumerate(roles) if role in _TIME_NAMES), None)
        self.time_name = None if self._time is None else names[self._time]
        label = (labels or "label").lower()
        self._label = roles.index(label) if label in roles else None
        self._columns = [
            i for i, name in enumerate(names) if name and i not in (self._time, self._label)
        ]
        self._names = names
        self.channels = [names[i] for i in self._columns]
        self._check_header()
        self.rate = rate
        if rate is None and self._time is not None:
            self.rate = self._measure_rate()

    def chunks(self, stamps: bool = False) -> Iterator[Chunk]:
        rows = islice(self._rows(), 1, None)
        count, last_time = 0, -math.inf
        while batch := list(islice(rows, _CHUNK_ROWS)):
            values = np.array([self._numbers(line, row, self._columns) for line, row, _ in batch])
            if self._time is None:
                t = np.arange(count, count + len(batch)) / (self.rate or 1)
            else:
                t = np.array([self._numbers(line, row, [self._time])[0] for line, row, _ in batch])
                if not (forward := np.diff(t, prepend=last_time) >= 0).all():
                    line = batch[int(np.argmin(forward))][0]
                    raise self._error(f"line {line}: the time is missing or runs backwards")
                last_time = t[-1]
            labels = None if self._label is None else [row[self._label] for _, row, _ in batch]
            count += len(batch)
            texts = (
                [row[self._time] for _, row, _ in batch]
                if stamps and self._time is not None
                else None
            )
            yield Chunk(t, values, labels, batch[-1][2], np.zeros(len(t), bool), texts)
        if count < 2:
            raise self._error("it needs at least two rows of data")

    def read(self, stamps: bool = False) -> Chunk:
        chunks = list(self.chunks(stamps))
        return Chunk(
            np.concatenate([chunk.t for chunk in chunks]),
            np.concatenate([chunk.values for chunk in chunks]),
            [label for chunk in chunks for label in chunk.labels or []] or None,
            1.0,
            np.concatenate([chunk.filled for chunk in chunks]),
            [stamp for chunk in chunks for stamp in chunk.stamps or []] or None,
        )

    def _rows(self) -> Iterator[tuple[int, list[str], float]]:
        size = self.path.stat().st_size or 1
        with self.path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if self.path.suffix.lower() == ".gz" else file
            reader = csv.reader(io.TextIOWrapper(stream, "utf-8-sig", newline=""))
            try:
                for row in reader:
                    if any(cell.strip() for cell in row):
                        yield reader.line_num, row, file.tell() / size
            except (UnicodeError, csv.Error, EOFError, gzip.BadGzipFile, zlib.error) as error:
                raise self._error(f"it is not a whole UTF-8 CSV file ({error})") from error

    def _check_header(self) -> None:
        if not self.channels:
            raise self._error("it has no columns of data")
        if len(self.channels) > MAX_CHANNELS:
            raise self._error(f"it has {len(self.channels)} channels; the limit is {MAX_CHANNELS}")
        if all(_is_number(name) for name in self.channels):
            raise self._error("its first row must name the columns")
        if len(set(self.channels)) < len(self.channels):
            raise self._error("two columns have the same name")

    def _numbers(self, line: int, row: list[str], columns: list[int]) -> list[float]:
        if len(row) != self._width:
            raise self._error(f"line {line} has {len(row)} cells, but the header has {self._width}")
        try:
            return [float(row[column].strip() or "nan") for column in columns]
        except ValueError:
            column = next(i for i in columns if not _is_number(row[i].strip() or "nan"))
            cell = f"{row[column][:40]!r} in column {self._names[column][:40]!r}"
            raise self._error(f"line {line}: {cell} is not a number") from None

    def _measure_rate(self) -> float:
        t = np.concatenate([chunk.t for chunk in islice(self.chunks(), _RATE_ROWS // _CHUNK_ROWS)])
        step = float(np.median(np.diff(t)))
        if not 0 < step < math.inf:
            raise self._error("its times mostly repeat, so the rate is unknown; give --rate")
        return float(f"{1 / step:.6g}")

    def _error(self, problem: str) -> ModecastError:
        return ModecastError(f"{self.path}: {problem}")


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
