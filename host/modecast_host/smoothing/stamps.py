"""Time cells for the rows that a repair adds, written like the recording's own."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from ..output.csv_text import text_cell
from ..recording import Chunk, Recording

_MONTH = 30.436875 * 86_400
_CHECKED_ROWS = 200


def time_cells(recording: Recording, rows: Chunk, extra: int) -> list[bytes]:
    """One for each row, and for `extra` rows past the end."""
    assert rows.stamps is not None
    stamps, step = rows.stamps + [""] * extra, 1 / (recording.rate or 1)
    t = np.append(rows.t, rows.t[-1] + step * np.arange(1, extra + 1))
    written = np.array([bool(stamp.strip()) for stamp in stamps])
    own, added = np.flatnonzero(written), np.flatnonzero(~written)
    # Each added row is reckoned from the last written one.
    anchors = own[np.maximum(np.searchsorted(own, added) - 1, 0)]
    elapsed = t[added] - t[anchors]
    numbers = pd.to_numeric(pd.Series(stamps), errors="coerce").to_numpy(dtype=float)
    if recording.table.columns[recording.roles.time[-1]].kind != "date":
        times = numbers[anchors] + elapsed / (recording.time_unit or 1)
        if (numbers[own] % 1 == 0).all() and step >= 0.99 * (recording.time_unit or 1):
            times = times.round()
        made = [np.format_float_positional(time, 15, fractional=False, trim="-") for time in times]
    else:
        sample = own[:_CHECKED_ROWS]
        form = next(_date_formats([stamps[row] for row in sample], t[sample]), None)
        made = _dates([stamps[row] for row in anchors], elapsed, form, step)
    # A negative number must not be escaped as if it were a formula.
    cells = [
        stamp.strip().encode() if is_number else text_cell(stamp)
        for stamp, is_number in zip(stamps, np.isfinite(numbers), strict=True)
    ]
    for row, stamp in zip(added, made, strict=True):
        cells[row] = stamp.encode() if stamp.startswith("-") else text_cell(stamp)
    return cells


def _parse(stamps: list[str], form: str) -> pd.DatetimeIndex:
    return pd.to_datetime(stamps, format=form, errors="coerce", utc=True)


def _date_formats(stamps: list[str], t: np.ndarray) -> Iterator[str]:
    """Those that give the stamps the times that the reader found."""
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(stamps[0], dayfirst) for dayfirst in (False, True)]
    for form in filter(None, [*guesses, "%H:%M:%S.%f", "%H:%M:%S", "%H:%M"]):
        dates = _parse(stamps, form)
        if np.allclose((dates - dates[0]).total_seconds(), t - t[0], rtol=0, atol=1e-3):
            yield form


def _dates(anchors: list[str], elapsed: np.ndarray, form: str | None, step: float) -> list[str]:
    if form is None or not anchors:
        return [""] * len(anchors)
    dates = _parse(anchors, form)
    if step < 0.9 * _MONTH:
        dates += pd.to_timedelta(elapsed, unit="s").round("us" if "%f" in form else "s")
    else:
        months = (pd.DateOffset(months=round(seconds / _MONTH)) for seconds in elapsed)
        moved = [date + offset for date, offset in zip(dates, months, strict=True)]
        at_end = dates.is_month_end.all()
        dates = pd.DatetimeIndex(
            [date + pd.offsets.MonthEnd(0) for date in moved] if at_end else moved
        )
    return dates.strftime(form).fillna("").tolist()
