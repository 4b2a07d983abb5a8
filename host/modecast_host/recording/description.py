"""Read a recording to its end, and say what was understood."""

from collections import Counter
from collections.abc import Callable
from itertools import compress
from typing import Any

import numpy as np

from ..output.display import console, table
from .reader import Recording

_MAX_LABELS = 100
_SHOWN_LABELS = 12
_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}


def describe(recording: Recording, advance: Callable[[float], None]) -> dict[str, Any]:
    """The figures that `info --json` prints."""
    width = len(recording.channels)
    low, high = np.full(width, np.nan), np.full(width, np.nan)
    empty = np.zeros(width, dtype=int)
    labels: Counter[str] = Counter()
    start = end = np.nan
    for chunk in recording.chunks():
        low = np.fmin(low, np.fmin.reduce(chunk.values))
        high = np.fmax(high, np.fmax.reduce(chunk.values))
        empty += np.isnan(chunk.values[~chunk.filled]).sum(axis=0)
        for label, rows in Counter(compress(chunk.labels or [], (~chunk.filled).tolist())).items():
            if label in labels or len(labels) < _MAX_LABELS:
                labels[label] += rows
        start, end = np.fmin(start, chunk.t[0]), chunk.t[-1]
        advance(chunk.progress)
    columns: list[dict[str, Any]] = [
        {"name": column.name, "role": role, "unit": column.unit or None}
        for column, role in zip(recording.table.columns, recording.roles.roles, strict=True)
    ]
    for index, *figures in zip(recording.roles.channels, low, high, empty, strict=True):
        known = [None if np.isnan(figure) else figure.item() for figure in figures]
        columns[index].update(zip(("min", "max", "empty"), known, strict=True))
    return {
        **recording.facts(),
        "format": recording.table.facts.format,
        **recording.table.facts.details,
        "rate_source": recording.rate_source,
        "seconds": round(float(end - start), 6) if recording.rate else None,
        "channels": recording.channels,
        "time": recording.time_name,
        "time_unit": recording.time_unit if recording.rate else None,
        "gaps": recording.tally.gaps,
        "missing_samples": recording.tally.lost,
        "label": recording.label_name,
        "labels": dict(labels),
        "columns": columns,
        "warnings": recording.warnings,
    }


def show_description(figures: dict[str, Any]) -> None:
    out = console()
    layout = figures["format"]
    if "delimiter" in figures:
        line = figures["header_line"]
        header = f"header on line {line}" if line else "no header"
        layout += f", {figures['encoding']}, {_DELIMITERS[figures['delimiter']]}, {header}"
    out.print(f"{figures['file']}: {layout}")
    if figures["rate"]:
        rate, step = figures["rate"], 1 / figures["rate"]
        pace = f"at {rate:g} Hz" if rate >= 1 else f"every {_span(step)}"
        timing = f"{pace} ({figures['rate_source']}), over {_span(figures['seconds'])}"
    else:
        timing = "counted in samples: the file does not show its rate, so give --rate for seconds"
    out.print(f"{figures['rows']:,} rows, {timing}")
    if figures["gaps"]:
        out.print(f"Gaps: {figures['gaps']:,}, with {figures['missing_samples']:,} samples missing")
    columns = table("column", "read as", "min", "max", "empty cells")
    for column in figures["columns"]:
        name = column["name"] + (f" [{column['unit']}]" if column["unit"] else "")
        limits = ("" if column.get(key) is None else f"{column[key]:.6g}" for key in ("min", "max"))
        columns.add_row(_printable(name), column["role"], *limits, str(column.get("empty", "")))
    out.print(columns)
    if labels := list(figures["labels"].items()):
        shown = [
            f"{_printable(name) or '(none)'} {rows:,}" for name, rows in labels[:_SHOWN_LABELS]
        ]
        out.print(f"Rows by label: {', '.join(shown)}{', ...' * (len(labels) > _SHOWN_LABELS)}")


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _span(seconds: float) -> str:
    for name, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.4g} {name}"
    return f"{seconds:.4g} s"
