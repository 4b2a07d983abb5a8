"""Write a simulation's forecasts as CSV, one row for each row of the recording."""

import csv
import gzip
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .files import as_cell, refuse_to_overwrite_input, replacing
from .recording import Chunk, Recording
from .simulation import Forecasts


@contextmanager
def forecast_writer(path: Path, source: Recording) -> Iterator[Callable[[Chunk, Forecasts], None]]:
    refuse_to_overwrite_input(path, source.path)
    names = [f"{name}_{part}" for name in source.channels for part in ("forecast", "lo", "hi")]
    # Nine digits give back a 32-bit float exactly.
    row_format = "%r,%d,%.4f" + ",%.9g" * len(names) + "\n"
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with replacing(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
        header = ["t", "regime", "novelty", *map(as_cell, names)]
        csv.writer(file, lineterminator="\n").writerow(header)

        def write(chunk: Chunk, said: Forecasts) -> None:
            bands = np.dstack(
                [said.forecast, said.forecast - said.spread, said.forecast + said.spread]
            )
            table = np.column_stack(
                [chunk.t, said.regime, said.novelty, bands.reshape(len(bands), -1)]
            )
            file.write(row_format * len(table) % tuple(table.ravel().tolist()))

        yield write
