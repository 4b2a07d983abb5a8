"""Decide which columns are the time, the label and the channels."""

import fnmatch
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np

from modecast.plan import MAX_CHANNELS

from . import cells, dates, names
from .source import Source
from .table import Column, Table

_LOOK_ROWS = 2000
_MIN_RAMP_ROWS = 8
_CLOCK_SIZE = 1e9
_MAX_LISTED = 8


class Roles:
    """Indexes of columns. `time` has two if the date and the time of day are apart.

    `counter` numbers the samples of a file that has no time. `roles` describes every column.
    """

    def __init__(
        self,
        source: Source,
        table: Table,
        time: str | None,
        channels: str | Sequence[str] | None,
        label: str | None,
    ) -> None:
        self._source = source
        self._columns = columns = table.columns
        self._log_channels = table.facts.log_channels
        chosen = [] if channels is None else self._choose(channels)
        self.roles = [self._role(index) for index in range(len(columns))]
        self.label = self._find_label(label, chosen)
        taken = [*chosen, self.label]
        ignores_time = time is not None and time.lower() == "none"
        if time is None or ignores_time:
            self.time = self._find_time(taken, quiet=ignores_time)
        else:
            self.time = self._with_date(self._one(time, "--time"))
        for index in self.time:
            self.roles[index] = "another time"
        counters = [i for i, role in enumerate(self.roles) if role == "counter" and i not in taken]
        counting = (index for index in counters if _counts(self._head(index)))
        self.counter = None if self.time or ignores_time else next(counting, None)
        if ignores_time:
            self.time = []
        if self.label is not None:
            self.roles[self.label] = "label"
        self.channels = chosen or self._find_channels()
        self.roles = ["not chosen" if role == "channel" else role for role in self.roles]
        for role, indexes in (("time", self.time), ("channel", self.channels)):
            for index in indexes:
                self.roles[index] = role
        for column, role in zip(columns, self.roles, strict=True):
            if (role == "text" or names.is_identifier(column.name)) and _takes_turns(column):
                source.warn(
                    f"its rows take turns by {column.name!r}, and are read as one signal; "
                    "if they come from several sensors, give each its own file or columns"
                )
        if len(self.channels) > MAX_CHANNELS:
            raise source.error(
                f"it has {len(self.channels)} channels, and the limit is {MAX_CHANNELS}; "
                "choose some with --columns"
            )

    def _role(self, index: int) -> str:
        column = self._columns[index]
        if self._log_channels is not None:
            other = "another time" if column.name.lower() == "t" else "not a sample"
            return "channel" if index in self._log_channels else other
        if column.kind in ("empty", "text"):
            return column.kind
        if column.kind == "date" or (names.is_time(column.name) and not self._is_duration(index)):
            return "another time"
        if names.sensor(column.name):
            return "channel"
        has_company = any(other.kind == "number" for other in self._columns if other is not column)
        if has_company and self._is_counter(index):
            return "counter"
        if has_company and self._is_clock(index):
            return "another time"
        if has_company and names.is_label(column.name) and _is_whole(self._head(index)):
            return "another label"
        return "status" if has_company and names.is_status(column.name) else "channel"

    def _is_clock(self, index: int) -> bool:
        """Whatever its name, a column that only rises, in a unit of time or at a clock's size."""
        column, first = self._columns[index], self._head(index, 3)
        if not (names.has_time_unit(column.name, column.unit) or (first >= _CLOCK_SIZE).any()):
            return False
        return _is_steady(self._head(index))

    def _is_duration(self, index: int) -> bool:
        """A measurement such as `stride time`, which goes both ways."""
        if not names.is_qualified(self._columns[index].name):
            return False
        steps = np.diff(self._head(index))
        return min((steps > 0).sum(), (steps < 0).sum()) > max(2, 0.2 * len(steps))

    def _is_counter(self, index: int) -> bool:
        column = self._columns[index]
        if names.is_counter(column.name):
            head = self._head(index)
            return _is_whole(head) and (_rises(head) or len(head) < _MIN_RAMP_ROWS)
        head = self._head(index) if index == 0 or not column.is_named else np.empty(0)
        return len(head) >= _MIN_RAMP_ROWS and _counts(head)

    def _head(self, index: int, rows: int | None = _LOOK_ROWS) -> np.ndarray:
        """The first values; none if they cannot be read, which is reported if they are used."""
        column = self._columns[index]
        with suppress(ValueError):
            if column.kind == "date":
                values = dates.roughly(column.cells[:rows])
            else:
                texts = [cell for cell in column.cells[:rows] if not cell[:1].isalpha()]
                values = cells.numbers(texts, column.mark)
            return values[np.isfinite(values)]
        return np.empty(0)

    def _find_label(self, label: str | None, chosen: list[int]) -> int | None:
        if label is not None:
            return self._one(label, "--labels")
        named = (i for i, column in enumerate(self._columns) if column.name.lower() == "label")
        return next((index for index in named if index not in chosen), None)

    def _find_time(self, taken: list[int | None], quiet: bool) -> list[int]:
        free = [index for index in range(len(self._columns)) if index not in taken]
        found = [index for index in free if self.roles[index] == "another time"]
        if found:
            return self._with_date(max(found, key=self._merit) if found[1:] else found[0])
        signals = [index for index in free if self.roles[index] == "channel"]
        if not signals or (len(signals) == 1 and taken == [self.label]):
            return []
        first = self._columns[signals[0]]
        if names.sensor(first.name) or not _is_steady(self._head(signals[0])):
            return []
        if not quiet:
            self._source.warn(
                f"{first.name!r} rises steadily, so it is read as the time; "
                "--time or --columns settles it"
            )
        return signals[:1]

    def _merit(self, index: int) -> tuple[bool, float, bool]:
        """The best of several times runs forward, in the finest steps, in a known unit."""
        column, head = self._columns[index], self._head(index)
        has_unit = column.kind == "date" or names.seconds_per_unit(column.name, column.unit)
        moving = np.mean(np.diff(head) > 0) if len(head) > 1 else 0.0
        return _rises(head), round(float(moving), 1), bool(has_unit)

    def _with_date(self, index: int) -> list[int]:
        def parts(column: Column) -> tuple[bool, bool]:
            first = next(filter(None, column.cells), "")
            return dates.parts(first if column.kind == "date" else "")

        shapes = [parts(column) for column in self._columns]
        pair = [(True, False), (False, True)]
        if shapes[index] in pair and all(shape in shapes for shape in pair):
            return [index if shapes[index] == shape else shapes.index(shape) for shape in pair]
        return [index]

    def _find_channels(self) -> list[int]:
        signals = [index for index, role in enumerate(self.roles) if role == "channel"]
        if self._log_channels is not None:
            return signals
        # What `smooth` writes beside each repaired channel describes it, and is no signal.
        known = {column.name for column in self._columns}
        notes = tuple(f"{name}_" for name in known if {f"{name}_filled", f"{name}_lo"} <= known)
        named = [(index, self._columns[index].name) for index in signals]
        signals = [i for i, name in named if not name.startswith(notes) or f"{name}_" in notes]
        if not signals:
            everything = self._listed(range(len(self._columns)))
            raise self._source.error(
                f"none of its columns ({everything}) is a signal; see --columns"
            )
        sensors = {index: names.sensor(self._columns[index].name) for index in signals}
        motion = [index for index in signals if sensors[index]]
        accelerometers, gyroscopes = (
            [index for index in motion if sensors[index] == kind]
            for kind in ("accelerometer", "gyroscope")
        )
        if len(gyroscopes) == 3 and len(accelerometers) in (6, 9):
            # One device with a second view of its acceleration, rather than a second device.
            motion = sorted(accelerometers[:3] + gyroscopes)
        if not (accelerometers and gyroscopes):
            maybe = (index for index in signals if names.may_be_motion(self._columns[index].name))
            motion = sorted({*motion, *maybe})
        channels = motion if len(accelerometers + gyroscopes) >= 3 else signals
        unread = [
            index
            for index, column in enumerate(self._columns)
            if (self.roles[index] in ("empty", "text") and names.sensor(column.name))
            or (self.roles[index] == "text" and _holds_decimals(column))
            or (self.roles[index] == "empty" and column.is_named and channels is signals)
        ]
        if left_out := sorted({*signals, *unread} - {*channels}):
            self._source.warn(f"leaving out {self._listed(left_out)}; --columns chooses channels")
        return channels

    def _choose(self, wanted: str | Sequence[str]) -> list[int]:
        if isinstance(wanted, str):
            wanted = [wanted] if self._matches(wanted) else wanted.split(",")
        chosen = [index for name in wanted for index in self._all(name, "--columns")]
        return list(dict.fromkeys(chosen))

    def _one(self, name: str, option: str) -> int:
        found = self._all(name, option)
        if len(found) > 1:
            raise self._source.error(f"{option} {name!r} could be {self._listed(found)}")
        return found[0]

    def _all(self, name: str, option: str) -> list[int]:
        if found := self._matches(name.strip()):
            return found
        everything = self._listed(range(len(self._columns)), 40)
        raise self._source.error(f"it has no column {name!r} for {option}; it has {everything}")

    def _matches(self, wanted: str) -> list[int]:
        known = list(enumerate(column.name for column in self._columns))
        return (
            [i for i, name in known if name == wanted]
            or [i for i, name in known if name.lower() == wanted.lower()]
            or [i for i, _ in known if str(i + 1) == wanted]
            or [i for i, name in known if name.lower().startswith(f"{wanted.lower()} (")]
            or [i for i, name in known if fnmatch.fnmatchcase(name.lower(), wanted.lower())]
        )

    def _listed(self, indexes: Sequence[int], most: int = _MAX_LISTED) -> str:
        listed = ", ".join(repr(self._columns[index].name[:40]) for index in indexes[:most])
        return listed + (f" and {len(indexes) - most} more" if len(indexes) > most else "")


def _holds_decimals(column: Column) -> bool:
    """Text such as `x=0.25` is a signal that cannot be read, rather than a remark."""
    return all(re.search(r"\d\.\d", cell) for cell in column.cells[:3])


def _takes_turns(column: Column) -> bool:
    head = column.cells[:_LOOK_ROWS]
    changes = sum(before != after for before, after in pairwise(head))
    return len(set(head)) <= 8 and changes > max(20, len(head) / 2)


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())


def _rises(values: np.ndarray) -> bool:
    """Leaves room for a counter that wraps or starts again."""
    steps = np.diff(values)
    return bool((steps > 0).any() and (steps < 0).sum() <= 0.1 * (steps > 0).sum())


def _counts(values: np.ndarray) -> bool:
    return len(values) > 1 and _is_whole(values) and bool(np.mean(np.diff(values) == 1) >= 0.8)


def _is_steady(values: np.ndarray) -> bool:
    if len(values) < _MIN_RAMP_ROWS:
        return False
    steps = np.diff(values)
    usual = np.median(steps)
    return bool(np.mean(steps > 0) > 0.99 and np.mean(abs(steps - usual) < usual / 2) > 0.9)
