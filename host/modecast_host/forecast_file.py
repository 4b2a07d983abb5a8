"""Write a simulation's forecasts as CSV, one row for each row of the recording."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from .csv_text import band_names, bands, number_lines, text_cell
from .files import refuse_to_overwrite_input, replacing
from .recording import Chunk, Recording
from .simulation import Forecasts


@contextmanager
def forecast_writer(path: Path, source: Recording) -> Iterator[Callable[[Chunk, Forecasts], None]]:
    refuse_to_overwrite_input(path, source.path)
    # Digits compress little better at higher levels, which take several times as long.
    opener = partial(gzip.open, compresslevel=1) if path.suffix.lower() == ".gz" else open
    with replacing(path) as draft, opener(draft, "wb") as file:
        has_header = False

        def write(chunk: Chunk, said: Forecasts) -> None:
            nonlocal has_header
            if not has_header:
                named = [] if said.regime_name is None else ["regime_name"]
                header = ["t", "regime", "novelty", *named, *band_names(source.channels)]
                file.write(b",".join(map(text_cell, header)) + b"\n")
                has_header = True
            real = ~chunk.filled
            parts = [
                number_lines(chunk.t[real]),
                number_lines(said.regime[real]),
                number_lines(np.round(said.novelty[real], 4)),
                number_lines(bands(said.forecast[real], said.spread[real])),
            ]
            if said.regime_name is not None:
                parts.insert(3, list(map(text_cell, compress(said.regime_name, real))))
            if real.any():
                file.write(b"\n".join(map(b",".join, zip(*parts, strict=True))) + b"\n")

        yield write
