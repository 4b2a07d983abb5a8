"""Cells and rows for the CSV files that modecast writes."""

import csv
import gzip
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import orjson

from .files import as_cell, replacing


@contextmanager
def csv_file(path: Path, header: Sequence[str]) -> Iterator[Callable[..., None]]:
    """Yields a function that writes rows, given as blocks of columns. `.gz` is compressed."""
    # Digits compress little better at higher levels, which take several times as long.
    opener = partial(gzip.open, compresslevel=1) if path.suffix.lower() == ".gz" else open
    with replacing(path) as draft, opener(draft, "wb") as file:

        def write(*blocks: list[bytes]) -> None:
            if blocks[0]:
                file.write(b"\n".join(map(b",".join, zip(*blocks, strict=True))) + b"\n")

        write(*([text_cell(name)] for name in header))
        yield write


def number_lines(table: np.ndarray) -> list[bytes]:
    """Each row's numbers between commas, in the fewest digits that give them back. NaN is empty."""
    if not len(table):
        return []
    text = orjson.dumps(np.ascontiguousarray(table), option=orjson.OPT_SERIALIZE_NUMPY)
    if not np.isfinite(table).all():
        text = text.replace(b"null", b"")
    return text[1:-1].split(b",") if table.ndim == 1 else text[2:-2].split(b"],[")


@lru_cache(maxsize=1024)
def text_cell(text: str | None) -> bytes:
    """Quoted as needed, never a formula, and on one line so that a cut spoils only one row."""
    if not text:
        return b""
    cell = io.StringIO()
    csv.writer(cell, lineterminator="").writerow([as_cell(" ".join(text.splitlines()))])
    return cell.getvalue().encode(errors="replace")


def band_names(channels: Sequence[str]) -> list[str]:
    return [f"{name}_{part}" for name in channels for part in ("forecast", "lo", "hi")]


def bands(forecast: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Rows of the columns that `band_names` names."""
    table = np.empty((len(forecast), 3 * forecast.shape[1]))
    table[:, 0::3], table[:, 1::3], table[:, 2::3] = forecast, forecast - spread, forecast + spread
    # A board's 32 bits are enough, unless a large offset would swallow the interval.
    with np.errstate(over="ignore"):
        return table if (abs(forecast) > 1e4 * spread)[spread > 0].any() else table.astype("f4")
