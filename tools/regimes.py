"""Measure how well regimes follow labels, and how well novelty marks an unseen motion.

Usage: python tools/regimes.py [FILE...]

Each FILE is a recording with a label column; the default is the four in ../shared/data/imu.
docs/accuracy.md explains the figures.
"""

import sys
from pathlib import Path

import numpy as np

from modecast_host import ModecastError, forecast
from modecast_host.evaluation.agreement import change_delays, label_agreement
from modecast_host.evaluation.series import Series, read_series
from modecast_host.evaluation.splices import LAYOUTS, area_under_curve, motions_of, spliced

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "imu"
LABELLED = ("fan_speeds", "wrist_exercises_s01", "wrist_activities_p09", "wrist_activities_p10")
SPLICE_SECONDS = (3, 5, 10, 20)


def said_of(values: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    # Regimes do not depend on the experts, so the analogs are spared.
    result = forecast(values, "0.5s", rate, experts="dmd")
    return result.regime, result.novelty


def print_agreement(recordings: list[tuple[Series, np.ndarray, float]]) -> None:
    print("| recording | agreement | switches | changes | noticed, s | settled, s |")
    print("|---|---|---|---|---|---|")
    rows, delays = [], []
    for series, labels, rate in recordings:
        regimes = said_of(series.values, rate)[0]
        figures = label_agreement(labels, regimes, rate)
        if figures is None:
            raise ModecastError(f"{series.name}: its label never changes")
        rows.append([figures[key] for key in ("agreement", "regime_switches", "label_changes")])
        delays.append(change_delays(labels, regimes) / rate)
        _print_row(series.name, *rows[-1], *np.median(delays[-1], axis=0))
    totals = np.sum(rows, axis=0)
    medians = np.median(np.concatenate(delays), axis=0)
    _print_row("all", totals[0] / len(rows), int(totals[1]), int(totals[2]), *medians)


def print_novelty(recordings: list[tuple[Series, np.ndarray, float]], layout: str) -> None:
    print(f"\n| novelty, {layout} | " + " | ".join(f"{s} s" for s in SPLICE_SECONDS) + " |")
    print("|---" * (1 + len(SPLICE_SECONDS)) + "|")
    tables = []
    for series, labels, rate in recordings:
        motions = motions_of(series.values, labels, rate)
        areas = np.zeros((len(motions), len(SPLICE_SECONDS)))
        for unseen, column in np.ndindex(areas.shape):
            values, is_new = spliced(motions, unseen, SPLICE_SECONDS[column], rate, layout)
            novelty = said_of(values, rate)[1][-len(is_new) :]
            areas[unseen, column] = area_under_curve(novelty, is_new)
        tables.append(areas)
        _print_row(series.name, *areas.mean(axis=0), digits=3)
    _print_row("mean", *np.mean([areas.mean(axis=0) for areas in tables], axis=0), digits=3)
    _print_row("median motion", *np.median(np.concatenate(tables), axis=0), digits=3)


def _print_row(name: str, *figures: float, digits: int = 2) -> None:
    cells = [f"{each:.{digits}f}" if isinstance(each, float) else str(each) for each in figures]
    print("| " + " | ".join([Path(name).name.split(".")[0], *cells]) + " |", flush=True)


def main(paths: list[Path]) -> None:
    recordings = []
    for series in map(read_series, paths):
        if series.labels is None or series.rate is None:
            raise ModecastError(f"{series.name}: it needs labels and times")
        recordings.append((series, series.labels, series.rate))
    print_agreement(recordings)
    for layout in LAYOUTS:
        print_novelty(recordings, layout)


if __name__ == "__main__":
    try:
        main(list(map(Path, sys.argv[1:])) or [DATA / f"{name}.csv.gz" for name in LABELLED])
    except ModecastError as error:
        sys.exit(str(error))
