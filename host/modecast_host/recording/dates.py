"""Dates and times of day, as seconds since a column's first."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

import numpy as np
from dateutil import parser

from .table import CellError

DAY = 86_400
COMPACT_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[012])[0-3]\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"\d{{4}}[-/]\d\d?|\d\d?/\d{{4}}|\d{{4}}[-/.]\d\d?[-/.]\d\d?|{COMPACT_DATE}"
    rf"|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|(?:[a-z]{{3,9}},? )?(?:(?:\d\d?[- ])?{_MONTH}|{_MONTH} \d\d?),?[- ](?:\d\d){{1,2}}"
)
_STAMP = re.compile(
    rf"(?P<date>{_DATE})?(?:(?(date)[T_, ]+)(?P<first>\d+):(?P<second>\d\d?)(?::(?P<third>\d\d?))?"
    r"(?:[.,:](?P<fraction>\d+))?\s?(?P<half>[ap]m)?"
    r"\s?(?:z|utc|gmt)?(?:(?P<zone>[+-]\d\d?):?(?P<zone_minutes>\d\d)?)?)?",
    re.IGNORECASE,
)
_PLAIN_ISO = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?)?")
_EPOCH = datetime(1970, 1, 1)
# The longest step of an even column, in usual steps: room for a weekend and a holiday.
_EVEN_STEPS = 5


def is_date(cell: str) -> bool:
    """True for a time of day too."""
    return bool(cell.strip() and _STAMP.fullmatch(cell.strip()))


def parts(cell: str) -> tuple[bool, bool]:
    """Whether the cell has a date, and whether it has a time of day."""
    match = _STAMP.fullmatch(cell.strip())
    return (bool(match["date"]), bool(match["first"])) if match else (False, False)


class OrderError(CellError):
    """The date in row `row` can be read day first or month first, and it matters which."""


class Dates:
    """Reads one column from its start. 01/02 is kept open both ways until the rows settle it.

    `whole_column` gives all of its cells, in blocks, for when only later rows can do that.
    """

    def __init__(
        self,
        day_first: bool | None = None,
        whole_column: Callable[[], Iterable[Sequence[str]]] = tuple,
    ) -> None:
        self._day_first = [True, False] if day_first is None else [day_first]
        self._whole_column = whole_column
        self._origins: dict[bool, int] = {}

    def seconds(self, cells: Sequence[str]) -> np.ndarray:
        """NaN for an empty cell."""
        present = [row for row, cell in enumerate(cells) if cell.strip()]
        result = np.full(len(cells), np.nan)
        if present:
            try:
                result[present] = self._seconds([cells[row].strip() for row in present])
            except CellError as error:
                raise type(error)(present[error.row]) from None
        return result

    def _seconds(self, cells: list[str]) -> np.ndarray:
        readings = {}
        failures: list[int] = []
        for day_first, micros in self._readings(cells, failures):
            readings[day_first] = (micros - self._origins.setdefault(day_first, micros[0])) / 1e6
        if not readings:
            raise CellError(max(failures))
        if len(readings) == 2 and not np.array_equal(*readings.values()):
            day_first = self._settle(readings)
            readings = {day_first: readings[day_first]}
        self._day_first = list(readings)
        return next(iter(readings.values()))

    def _settle(self, readings: dict[bool, np.ndarray]) -> bool:
        """The only order that fits every date, or else runs forward, or else is evenly spaced."""
        for cells in self._whole_column():
            written = {match["date"] for cell in cells if (match := _STAMP.fullmatch(cell.strip()))}
            fitting = [o for o in readings if all(_day(date, o) is not None for date in written)]
            if len(fitting) == 1:
                return fitting[0]
        for is_plain in (_runs_forward, _is_even):
            if len(fitting := [order for order in readings if is_plain(readings[order])]) == 1:
                return fitting[0]
        raise OrderError(int(np.argmax(readings[True] != readings[False])))

    def _readings(self, cells: list[str], failures: list[int]) -> list[tuple[bool, np.ndarray]]:
        if all(map(_PLAIN_ISO.fullmatch, cells)):
            with suppress(ValueError):
                micros = np.array(cells, dtype="datetime64[us]").astype(np.int64)
                return [(order, micros) for order in self._day_first]
        dates, clock = [], []
        for row, cell in enumerate(cells):
            if not (match := _STAMP.fullmatch(cell)):
                raise CellError(row)
            dates.append(match["date"])
            clock.append(_clock_micros(*match.groups()))
        readings = []
        for order in self._day_first:
            days = {date: _day(date, order) for date in set(dates)}
            if None in days.values():
                failures.append(next(row for row, date in enumerate(dates) if days[date] is None))
            else:
                midnights = np.array([days[date] for date in dates]) * DAY * 10**6
                readings.append((order, midnights + np.array(clock, dtype=float).astype(np.int64)))
        return readings


def roughly(cells: Sequence[str]) -> np.ndarray:
    """The seconds in whichever order fits, which is enough to judge a column by."""
    try:
        return Dates().seconds(cells)
    except OrderError:
        return Dates(day_first=True).seconds(cells)


def _runs_forward(seconds: np.ndarray) -> bool:
    return bool((np.diff(seconds) >= 0).all())


def _is_even(seconds: np.ndarray) -> bool:
    moves = np.diff(np.unique(seconds))
    return len(moves) > 1 and bool(moves.max() < _EVEN_STEPS * np.median(moves))


def _clock_micros(date: str | None, *fields: str | None) -> int:
    first, second, third, fraction, half, zone, zone_minutes = fields
    if first is None:
        return 0
    hours, minutes, seconds = min(int(first), 10**6), int(second or 0), int(third or 0)
    if third is None and fraction and not date:
        hours, minutes, seconds = 0, hours, minutes  # A spreadsheet's mm:ss.0
    if half:
        hours = hours % 12 + 12 * (half.lower() == "pm")
    if zone:
        hours -= int(zone)
        minutes -= int(zone[0] + (zone_minutes or "0"))
    return (hours * 3600 + minutes * 60 + seconds) * 10**6 + int((fraction or "").ljust(6, "0")[:6])


@lru_cache(maxsize=4096)
def _day(date: str | None, day_first: bool) -> int | None:
    """Days since 1970. None if the date cannot be read in this order."""
    if date is None:
        return 0
    either_way = re.fullmatch(r"(\d\d?)\D(\d\d?)\D\d+", date)
    if either_way and int(either_way[2 if day_first else 1]) > 12:
        return None
    try:
        moment = parser.parse(date, default=_EPOCH, dayfirst=day_first and bool(either_way))
    except (ValueError, OverflowError):
        return None
    return (moment - _EPOCH).days
