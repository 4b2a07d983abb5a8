"""A recording, whatever its format, as chunks of evenly spaced samples."""

import math
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModecastError
from . import names
from .chunk import Chunk, with_gaps
from .clock import Clock, seconds_per_unit
from .dates import Dates
from .limit import Limit
from .pace import Pace, find_pace, rounded_pace
from .roles import Roles
from .source import Source
from .table import HEAD_ROWS, Table, first_rows
from .text_table import TextTable

_MCAP_MAGIC = b"\x89MCAP"
# A longer gap is cut short to this: the forecaster has let go of the past by then.
_FILL_SECONDS = 10
_FILL_ROWS = (250, 10_000)
_RATE_TOLERANCE = 0.05
_DAY_FIRST = {None: None, "day-first": True, "month-first": False}


@dataclass
class Tally:
    """Of the rows read so far. `lost` counts the samples in gaps, however long."""

    rows: int = 0
    gaps: int = 0
    lost: int = 0


class Recording:
    """`path` "-" is standard input. `time`, `columns` and `labels` name columns.

    `dates` is "day-first" or "month-first", and `rows` is how many of the first rows to use.
    `rate` is None if the recording is counted in samples. Doubts go to the `modecast` logger, and
    are kept in `warnings`.
    """

    def __init__(
        self,
        path: Path | str,
        rate: float | None = None,
        time: str | None = None,
        columns: str | Sequence[str] | None = None,
        labels: str | None = None,
        dates: str | None = None,
        rows: int | None = None,
    ) -> None:
        if dates not in _DAY_FIRST:
            raise ModecastError(f"dates must be 'day-first' or 'month-first', not {dates!r}")
        self._day_first, self._most_rows = _DAY_FIRST[dates], rows
        self.path = Path(path)
        self._source = source = Source(self.path)
        self.name, self.warnings = source.name, source.warnings
        self.table = _open_table(source)
        self.roles = roles = Roles(source, self.table, time, columns, labels)
        column_names = [column.name for column in self.table.columns]
        self.channels = [column_names[index] for index in roles.channels]
        self.time_name = " ".join(column_names[index] for index in roles.time) or None
        self.label_name = None if roles.label is None else column_names[roles.label]
        self.logged_horizon = self.table.facts.horizon
        self.logged_options = self.table.facts.options
        self.tally = Tally()
        self.rate = rate or self.table.facts.rate
        self.rate_source = "--rate" if rate else "stated in the file" if self.rate else None
        self.time_unit: float | None = None
        self._pace = None if roles.counter is None else Pace(1.0, 1.5, reach=1)
        self._study_head(rate)
        source.show_warnings()

    def chunks(self, stamps: bool = False) -> Iterator[Chunk]:
        """Streams the whole recording, from its start on each call."""
        self.tally = tally = Tally()
        most = int(np.clip(_FILL_SECONDS * (self.rate or 0), *_FILL_ROWS))
        first = last = math.nan
        for rows, missing in self._with_missing(stamps):
            if not tally.rows:
                first = rows.t[0]
            last = rows.t[-1]
            if self.time_unit:
                t = rows.t * self.time_unit
            else:
                places = np.concatenate([[0], np.cumsum(missing + 1)])[: len(rows)]
                t = (tally.rows + tally.lost + places) / (self.rate or 1)
            tally.rows += len(missing)
            tally.gaps += int(np.count_nonzero(missing))
            tally.lost += sum(missing[missing > 0].tolist())
            yield from with_gaps(replace(rows, t=t), np.minimum(missing, most))
        if (pace := self._pace) and tally.rows > HEAD_ROWS:
            expected = (last - first) / pace.step + 1
            if abs(expected - tally.rows - tally.lost) > _RATE_TOLERANCE * tally.rows + pace.reach:
                self._source.warn("its rate changes part of the way through; split it there")

    def read(self, stamps: bool = False, limit: Limit | None = None) -> Chunk:
        """Every row at once. Stops at the limit, without reading on to the end."""
        chunks, limit = [], limit or Limit()
        for chunk in self.chunks(stamps):
            limit.spend(self.name, len(chunk), len(self.channels))
            # Equal labels share one string.
            chunk.labels = chunk.labels and list(map(sys.intern, chunk.labels))
            chunks.append(chunk)
        return Chunk.join(chunks)

    def facts(self) -> dict[str, Any]:
        """What every command's figures begin with, once the rows have been read."""
        return {"file": self.name, "rows": self.tally.rows, "rate": self.rate}

    def _study_head(self, given: float | None) -> None:
        head: list[np.ndarray] = []
        with closing(self._rows(False)) as blocks:
            for rows in blocks:
                head.append(rows.t)
                if sum(map(len, head)) >= (HEAD_ROWS if self.roles.time else 2):
                    break
        if (count := sum(map(len, head))) < 2:
            found = "only one row" if count else "no rows"
            raise self._source.error(f"it has {found} of data, and needs at least two rows")
        if not self.roles.time:
            return
        if self.table.facts.log_channels and self.time_name == "t" and self.table.facts.rate:
            step = 1 / self.table.facts.rate
            self._pace, self.time_unit = Pace(step, 1.5 * step, reach=1), 1.0
        else:
            self._measure(np.concatenate(head)[:HEAD_ROWS], given)

    def _measure(self, times: np.ndarray, given: float | None) -> None:
        column = self.table.columns[self.roles.time[-1]]
        # A float as large as a Unix time has noise in its last digits, which steps would show.
        digits = -math.ceil(math.log10(2 * np.spacing(max(abs(times).max(), 1e-9))))
        elapsed = np.round(times - times[0], digits)
        if not (pace := find_pace(elapsed)):
            if self.rate:
                return
            raise self._source.error(
                f"the times in {column.name!r} mostly repeat, so the rate is unknown; give --rate"
            )
        is_motion = any(map(names.sensor, self.channels))
        rounded = rounded_pace(elapsed, pace)
        step = (rounded or pace).step
        unit = seconds_per_unit(self._source, column, times[0], step, self.rate, is_motion)
        if unit is None:
            # Its gaps still show, and the times become a count of samples.
            self._pace, self.time_unit = rounded or pace, 1 / step
            return
        if rounded:
            pace = self._rounded_or_lossy(rounded, pace, unit)
        self._pace, self.time_unit = pace, unit
        measured = float(f"{1 / (pace.step * unit):.6g}")
        if given or (self.rate and abs(measured / self.rate - 1) < 0.001):
            return
        if self.rate and abs(measured / self.rate - 1) > _RATE_TOLERANCE:
            self._source.warn(
                f"it states {self.rate:g} Hz, but its times give {measured:g} Hz, which is used; "
                "--rate settles it"
            )
        self.rate, self.rate_source = measured, "measured from the times"

    def _rounded_or_lossy(self, rounded: Pace, lossy: Pace, unit: float) -> Pace:
        if rate := self.rate:
            return min(rounded, lossy, key=lambda pace: abs(pace.step * unit * rate - 1))
        if lossy.step * unit >= 1:
            return lossy  # A calendar with regular days off.
        self._source.warn(
            f"its times are read as {1 / (rounded.step * unit):.4g} Hz, rounded, but could be "
            f"{1 / (lossy.step * unit):.4g} Hz with regular losses; --rate settles it"
        )
        return rounded

    def _with_missing(self, stamps: bool) -> Iterator[tuple[Chunk, np.ndarray]]:
        """Rows with the number of samples lost after each; the next row too, if there is one."""
        pace = self._pace
        if pace is None:
            for rows in self._rows(stamps):
                yield rows, np.zeros(len(rows), dtype=np.int64)
            return
        past, held = np.empty(0), None
        for rows in self._rows(stamps):
            held = Chunk.join([held, rows]) if held else rows
            # Whether a step is a gap depends on the rows on both sides of it.
            if (ready := len(held) - pace.reach) > 0:
                times = np.concatenate([past, held.t])
                yield held[: ready + 1], pace.missing(times)[len(past) :][:ready]
                past, held = times[: len(past) + ready][-2 * pace.reach :], held[ready:]
        if held:
            yield held, np.append(pace.missing(np.concatenate([past, held.t]))[len(past) :], 0)

    def _rows(self, stamps: bool) -> Generator[Chunk, None, None]:
        """The rows of the file, with `t` in the time column's own unit."""
        roles, columns = self.roles, self.table.columns
        timing = roles.time or ([] if roles.counter is None else [roles.counter])
        column = columns[timing[-1] if timing else 0]
        has_dates = bool(timing) and column.kind == "date"
        clock = Clock(
            self._source,
            columns[timing[0]] if timing else column,
            self.table.facts.place,
            not roles.time,
            Dates(self._day_first, lambda: (b.texts[0] for b in self.table.blocks([], timing[:1]))),
        )
        numbers = roles.channels + ([] if has_dates else timing)
        written = roles.time if has_dates or stamps else []
        texts = written + ([] if roles.label is None else [roles.label])
        for block in first_rows(self.table.blocks(numbers, texts), self._most_rows):
            cells = block.texts[0] if written else None
            if len(written) == 2:
                cells = [" ".join(pair).strip() for pair in zip(*block.texts[:2], strict=True)]
            raw = clock.from_dates(cells or [], block.lines) if has_dates else block.numbers[:, -1]
            values = block.numbers[:, : len(roles.channels)]
            if cells and column.mark == "," and not has_dates:
                cells = [cell.replace(".", "").replace(",", ".") for cell in cells]
            rows = Chunk(
                raw,
                np.where(np.isinf(values), np.nan, values),
                None if roles.label is None else block.texts[-1],
                block.progress,
                np.zeros(len(raw), dtype=bool),
                cells if stamps else None,
            )
            lines = block.lines
            if timing and np.isnan(raw).any():
                # A row with neither a time nor a value is a spreadsheet's empty row.
                kept = np.flatnonzero(~(np.isnan(raw) & np.isnan(rows.values).all(axis=1)))
                rows, lines = rows.take(kept), [lines[row] for row in kept.tolist()]
            if len(rows):
                yield replace(rows, t=clock.forward(rows.t, lines)) if timing else rows


def _open_table(source: Source) -> Table:
    with source.open() as stream:
        if stream.start(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            return TextTable(source)
    from .mcap_table import McapTable  # Text files do without its imports.

    return McapTable(source)
