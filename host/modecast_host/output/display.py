"""What the commands print: tables for people, JSON for programs."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

from ..horizon import fast_rate


def console(stderr: bool = False) -> Console:
    # No markup: names from a user's file stay text.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(text: str) -> None:
    console(stderr=True).print(text)


def note_saved(*paths: Path | None) -> None:
    for path in filter(None, paths):
        note(f"Saved {path}")


def print_json(figures: dict[str, Any]) -> None:
    print(json.dumps(figures, indent=2, allow_nan=False))


def table(first: str, *others: str) -> Table:
    result = Table(first, box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in others:
        result.add_column(heading, justify="right")
    return result


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. The bar shows only on a terminal."""
    stream = console(stderr=True)
    text = TextColumn("{task.description}", markup=False)
    columns = text, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=stream, transient=True, disable=not stream.is_terminal) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)


def describe_rows(figures: dict[str, Any]) -> str:
    """The line that heads the figures of a recording."""
    rate, channels = fast_rate(figures["rate"]), ", ".join(figures["channels"])
    timing = f"at {rate:.4g} Hz" if rate else "counted in samples"
    return f"{figures['file']}: {figures['rows']:,} rows of {channels}, {timing}"
