"""Turn a time column into times that only run forward, and find their unit."""

import math
from collections.abc import Sequence

import numpy as np

from . import dates, names
from .source import Source
from .table import CellError, Column

_COUNTER_WRAPS = [2.0**bits for bits in (8, 16, 24, 30, 31, 32)]
_UNITS = {1.0: "seconds", 1e-3: "milliseconds", 1e-6: "microseconds", 1e-9: "nanoseconds"}
# Unix times from 2001 to 2096.
_UNIX_SECONDS = (1e9, 4e9)
# A spreadsheet's day numbers from 1982 to 2050.
_SPREADSHEET_DAYS = (30_000, 55_000)
# No motion sensor is read slower or faster.
_MOTION_HZ = (1, 8000)
# Days: under two seconds, and in seconds far too fast for any sensor.
_SPREADSHEET_MOTION_STEP = 2e-5
_CALENDAR_MINUTES = (1, 5, 10, 15, 30, 60, 1440, 7 * 1440)


class Clock:
    """Reads one column from its start, in the column's own unit; for dates that is seconds."""

    def __init__(
        self, source: Source, column: Column, place: str, is_counter: bool, calendar: dates.Dates
    ) -> None:
        self._source, self._column, self._place = source, column, place
        self._is_counter = is_counter
        self._dates = calendar
        self._last = math.nan
        self._offset = 0.0

    def from_dates(self, cells: Sequence[str], lines: Sequence[int]) -> np.ndarray:
        try:
            return self._dates.seconds(cells)
        except CellError as error:
            cell = f"{cells[error.row][:40]!r} in column {self._column.name[:40]!r}"
            problem = "is not a date"
            if isinstance(error, dates.OrderError):
                problem = "reads both ways; give --dates day-first or --dates month-first"
            raise self._source.error(f"line {lines[error.row]}: {cell} {problem}") from None

    def forward(self, raw: np.ndarray, lines: Sequence[int]) -> np.ndarray:
        """Undoes wrapping. A row with no time takes that of the row before."""
        known = abs(raw) < 1e30
        if math.isnan(self._last):
            if not known.any():
                raise self._source.error(f"{self._column.name!r} holds no times; see --time")
            self._last = raw[known][0]
        raw = np.concatenate([[self._last], raw])
        if not known.all():
            raw = raw[np.maximum.accumulate(np.arange(len(raw)) * np.append(True, known))]
        jumps = np.zeros(len(raw) - 1)
        for row in np.flatnonzero(np.diff(raw) < 0).tolist():
            jumps[row] = self._wrap(raw[row], raw[row + 1], lines[row])
        offsets = self._offset + np.cumsum(jumps)
        self._last, self._offset = raw[-1], offsets[-1]
        return raw[1:] + offsets

    def _wrap(self, before: float, after: float, line: int) -> float:
        fall = before - after
        for period in self._periods(before, after):
            if 0 < period - fall <= period / 24:
                return period
        if self._is_counter:
            return fall + 1  # It started again.
        raise self._source.error(
            f"{self._place} {line}: the time in {self._column.name[:40]!r} runs backwards; "
            "sort or split the file, or give --time none and --rate"
        )

    def _periods(self, before: float, after: float) -> list[float]:
        if self._column.kind == "date":
            has_date = dates.parts(next(filter(None, self._column.cells), ""))[0]
            return [] if has_date else [3600, dates.DAY]
        if before % 1 or after % 1:
            # A counter of milliseconds or microseconds, written as seconds.
            periods = [period / scale for period in _COUNTER_WRAPS[3:] for scale in (1e6, 1e3)]
            return [period for period in periods if 0.999 * period < before <= period]
        return _COUNTER_WRAPS if self._is_counter else _COUNTER_WRAPS[1:]


def seconds_per_unit(
    source: Source, column: Column, start: float, step: float, rate: float | None, is_motion: bool
) -> float | None:
    """None if the file does not show it.

    `step` is in the column's unit, and `rate` is what the user or the file says.
    """
    if column.kind == "date":
        return 1.0
    if unit := names.seconds_per_unit(column.name, column.unit):
        return unit
    if rate:
        nearest = 10.0 ** round(-math.log10(step * rate))
        if abs(step * rate * nearest - 1) < 0.1:
            return nearest
    for unit in _UNITS:
        # Nanoseconds since boot are as large as Unix milliseconds, but take far larger steps.
        is_likely = step * unit <= 10 or round(step * unit, 3) % 60 == 0 or unit == 1
        if _UNIX_SECONDS[0] <= start * unit < _UNIX_SECONDS[1] and is_likely:
            return 1e-9 if unit == 1 and step > 1e5 and is_motion else unit
    if _is_spreadsheet_date(start, step, is_motion) and column.name != "t":
        if step < _SPREADSHEET_MOTION_STEP or "date" in column.name.lower():
            return dates.DAY
        possible = {dates.DAY: "a spreadsheet's days", 1.0: "seconds"}
    elif step < 0.95 or (step < 1.05 and not is_motion):
        return 1.0
    else:
        possible = _likely_units(step, is_motion)
    if rate:
        return 1 / (step * rate)
    readings = " or ".join(
        f"{word} ({1 / (step * unit):.6g} Hz)" for unit, word in possible.items()
    )
    if len(possible) == 1:
        source.warn(
            f"{column.name!r} names no unit, and only {readings} suit a motion sensor; "
            "--rate overrides that"
        )
        return next(iter(possible))
    source.warn(
        f"{column.name!r} names no unit, and could be {readings}, "
        "so time is counted in samples; --rate settles it"
    )
    return None


def _likely_units(step: float, is_motion: bool) -> dict[float, str]:
    slowest, fastest = _MOTION_HZ
    units = {unit: word for unit, word in _UNITS.items() if step * unit * fastest >= 1}
    suitable = {unit: word for unit, word in units.items() if step * unit * slowest <= 1.05}
    return suitable if is_motion and suitable else dict([*_UNITS.items()][: max(2, len(units))])


def _is_spreadsheet_date(start: float, step: float, is_motion: bool) -> bool:
    minutes = step * 1440
    is_calendar = any(abs(minutes / usual - 1) < 0.01 for usual in _CALENDAR_MINUTES)
    in_range = _SPREADSHEET_DAYS[0] <= start < _SPREADSHEET_DAYS[1]
    return in_range and (step < _SPREADSHEET_MOTION_STEP or (is_calendar and not is_motion))
