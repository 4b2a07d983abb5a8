"""Score each recording with a model that never saw it or its wearer.

Usage: python tools/train_motion.py ../shared/data/imu [HORIZON]

The files are dealt into nine folds, and each fold's model is trained on the others as `modecast
train` would. Files whose names begin with "hand" may share a wearer, so they stay together. Figures
are the error with the model over that of a cold start, on the first 12,000 rows.
"""

import sys
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from modecast_host.horizon import Horizon
from modecast_host.recording import find_recordings
from modecast_host.training.corpus import Series, hold_out, read_series
from modecast_host.training.gain import error_ratios
from modecast_host.training.trainer import train_model

ROWS = 12_000
LATER_STARTS = 8
FOLDS = 9


def group(series: Series) -> str:
    name = Path(series.name).name
    return "hand" if name.startswith("hand") else name


def score_fold(corpus: list[Series], left_out: list[str]) -> dict[str, list[float]]:
    others = [series for series in corpus if group(series) not in left_out]
    model, rows = train_model(*hold_out(others, seed=0)).model, {}
    for series in (series for series in corpus if group(series) in left_out):
        length = round(11 * series.plan.pace) + series.horizon
        starts = np.linspace(0, len(series.values) - length, LATER_STARTS + 1).astype(int)[1:]
        first, *later = (
            error_ratios(replace(series, values=values), model)
            for values in [series.values[:ROWS], *(series.values[at:][:length] for at in starts)]
        )
        later_mean = geometric_mean(ratios["start"] or 1 for ratios in later)
        figures = first["start"], first["scored_start"], later_mean, first["whole"]
        rows[Path(series.name).name] = [figure or 1 for figure in figures]
    return rows


def show(name: str, ratios: list[float]) -> None:
    print(f"{name:30}", *(f"{ratio:12.3f}" for ratio in ratios), flush=True)


if __name__ == "__main__":
    horizon = Horizon.parse(sys.argv[2] if len(sys.argv) > 2 else "0.5s")
    recordings = read_series(find_recordings([Path(sys.argv[1])]), horizon, {})
    print(f"{'':30}   first 10 s    4 to 10 s later starts   whole file")
    table = []
    with get_context("spawn").Pool() as pool:
        groups = list(dict.fromkeys(map(group, recordings)))
        folds = [groups[first::FOLDS] for first in range(min(FOLDS, len(groups)))]
        for job in [pool.apply_async(score_fold, (recordings, fold)) for fold in folds]:
            for file, figures in job.get().items():
                show(file, figures)
                table.append(figures)
    show("geometric mean", [geometric_mean(column) for column in zip(*table, strict=True)])
