"""Write a simulation's forecasts as CSV, one row for each row of the recording."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path

import numpy as np

from ..output.csv_text import band_names, bands, csv_file, number_lines, text_cell
from ..recording import Chunk, Recording
from .forecasts import Forecasts


@contextmanager
def forecast_writer(
    path: Path, source: Recording, with_names: bool = False
) -> Iterator[Callable[[Chunk, Forecasts], None]]:
    named = ["regime_name"] if with_names else []
    with csv_file(path, ["t", "regime", "novelty", *named, *band_names(source.channels)]) as put:

        def write(chunk: Chunk, said: Forecasts) -> None:
            real = ~chunk.filled
            names = [list(map(text_cell, compress(said.regime_name or [], real))) for _ in named]
            put(
                number_lines(chunk.t[real]),
                number_lines(said.regime[real]),
                number_lines(np.round(said.novelty[real], 4)),
                *names,
                number_lines(bands(said.forecast[real], said.spread[real])),
            )

        yield write
