"""Measure the accuracy that docs/accuracy.md states, and rewrite its table.

Usage: python tools/accuracy.py [FOLDER]

FOLDER holds the reference recordings in imu/, mocap/ and series/; the default is ../shared/data.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np

from modecast_host import ModecastError, forecast, read
from modecast_host.evaluation.assessment import Request
from modecast_host.evaluation.contenders import DEFAULT_BASELINES
from modecast_host.evaluation.fleet import assess_files
from modecast_host.evaluation.series import Series, read_series
from modecast_host.evaluation.tables import NAMES
from modecast_host.horizon import Horizon
from modecast_host.output.files import replacing
from modecast_host.recording import find_recordings
from modecast_host.simulation.setup import Setup
from modecast_host.workers import THIS_PROCESS, Workers, start_workers

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "accuracy.md"
START, END = "<!-- table: written by `make accuracy` -->", "<!-- end of table -->"

IMU_ROWS = 12_000
SMALL_BYTES = 16_000
IMU_HORIZONS = ("0.1s", "0.5s", "1s")
LABELLED = ("fan_speeds", "wrist_exercises_s01", "wrist_activities_p09", "wrist_activities_p10")
# Measured once on the same files, with the packages named; this script does not run them.
PEERS = {
    "statsmodels 0.15 Burg AR": (0.728, 0.817, 0.869),
    "padasip 1.2.2 NLMS": (0.794, 0.856, 0.901),
    "padasip 1.2.2 RLS": (0.775, 0.875, 0.915),
    "PyDMD 2025.8.1 HankelDMD": (0.802, 0.942, 0.995),
    "the best of eight peers for each file": (0.693, 0.803, 0.853),
}

SAMPLES_AHEAD = (6, 11, 16)
# ModePlait (KDD 2025), table 3.
PUBLISHED = {
    "mocap/chicken_dance": {
        "ModePlait": (0.353, 0.511, 0.653),
        "OrbitMap": (0.508, 0.730, 0.903),
        "DeepAR": (0.890, 0.886, 0.862),
    },
    "mocap/exercise": {
        "ModePlait": (0.309, 0.501, 0.687),
        "OrbitMap": (0.424, 0.616, 0.691),
        "DeepAR": (0.408, 0.509, 0.676),
    },
    "series/google_trends_beer": {
        "ModePlait": (0.573, 0.620, 0.646),
        "DeepAR": (1.255, 1.273, 1.300),
    },
}

Figures = dict[str, Any]


def imu_figures(
    data: Path,
    horizon: str,
    experts: str = "all",
    baselines: Sequence[str] = (),
    workers: Workers = THIS_PROCESS,
) -> list[Figures]:
    """Each IMU recording's figures, on its first rows."""
    request = Request([Horizon.parse(horizon)], baselines, Setup({"experts": experts}))
    return _assess(find_recordings([data / "imu"]), _first_rows, request, workers)


def small_figures(
    data: Path, horizon: str, memory: int | None, workers: Workers = THIS_PROCESS
) -> list[Figures]:
    """The same for the first three channels, within a budget or with the default one."""
    request = Request([Horizon.parse(horizon)], (), Setup({"memory": memory}))
    return _assess(find_recordings([data / "imu"]), _three_channels, request, workers)


def regime_figures(data: Path, horizon: str, workers: Workers = THIS_PROCESS) -> list[Figures]:
    """Each labelled recording's agreement and switches, on all of its rows."""
    paths = [data / "imu" / f"{name}.csv.gz" for name in LABELLED]
    request = Request([Horizon.parse(horizon)], baselines=())
    return [figures["labels"] for figures in _assess(paths, read_series, request, workers)]


def _first_rows(path: Path) -> Series:
    return read_series(path, IMU_ROWS)


def _three_channels(path: Path) -> Series:
    series = _first_rows(path)
    return replace(series, channels=series.channels[:3], values=series.values[:, :3])


def _assess(
    paths: list[Path], reader: Callable[[Path], Series], request: Request, workers: Workers
) -> list[Figures]:
    evaluation = assess_files(paths, reader, request, workers)
    if evaluation["failures"]:
        raise ModecastError(evaluation["failures"][0]["error"])
    return [file["horizons"][0] for file in evaluation["files"]]


def rmse_as_published(data: Path, name: str) -> dict[str, list[float]]:
    """Of modecast and of hold: on z-scored data, over the last two thirds."""
    values = read(data / f"{name}.csv").values
    start = len(values) // 3

    def rmse(said: np.ndarray, horizon: int) -> float:
        errors = said[start - horizon : -horizon] - values[start:]
        return float(np.sqrt(np.mean((errors / values.std(axis=0)) ** 2)))

    return {
        "modecast": [rmse(forecast(values, ahead).forecast, ahead) for ahead in SAMPLES_AHEAD],
        "hold": [rmse(values, ahead) for ahead in SAMPLES_AHEAD],
    }


def table_lines(data: Path, workers: Workers) -> Iterator[str]:
    yield "| | short | medium | long |"
    yield "|---|--:|--:|--:|"
    yield from _imu_lines(data, workers)
    for name, published in PUBLISHED.items():
        yield _heading(f"`{name}`: RMSE", [f"{ahead} samples" for ahead in SAMPLES_AHEAD])
        for method, errors in rmse_as_published(data, name).items():
            yield _line(method, errors)
        for method, figures in published.items():
            yield _line(f"{method}, published", figures)


def _imu_lines(data: Path, workers: Workers) -> Iterator[str]:
    def mean_scores(groups: list[list[Figures]]) -> list[float]:
        return [geometric_mean(figures["score"] for figures in group) for group in groups]

    times = [horizon.replace("s", " s") for horizon in IMU_HORIZONS]
    ours = [imu_figures(data, ahead, "all", DEFAULT_BASELINES, workers) for ahead in IMU_HORIZONS]
    linear = [imu_figures(data, ahead, "dmd", (), workers) for ahead in IMU_HORIZONS]
    yield _heading(f"{len(ours[0])} IMU recordings: score", times)
    yield _line("modecast", mean_scores(ours))
    yield _line("modecast, worst file", [max(each["score"] for each in group) for group in ours])
    yield _line("modecast, `--experts dmd`", mean_scores(linear))
    for name in ours[0][0]["baselines"]:
        theirs = [[figures["baselines"][name] for figures in group] for group in ours]
        yield _line(NAMES.get(name, name), mean_scores(theirs))
    for name, scores in PEERS.items():
        yield _line(f"{name} †", scores)

    yield _heading("The same: coverage of the 90% interval", times)
    for name, pick in (("lowest file", min), ("highest file", max)):
        yield _line(name, [pick(each["coverage"] for each in group) for group in ours], ".1%")

    yield _heading("The same, first three channels: score", times)
    for name, memory in (("modecast", None), (f"modecast in {SMALL_BYTES:,} bytes", SMALL_BYTES)):
        small = [small_figures(data, ahead, memory, workers) for ahead in IMU_HORIZONS]
        yield _line(name, mean_scores(small))

    regimes = [regime_figures(data, ahead, workers) for ahead in IMU_HORIZONS]
    yield _heading(f"{len(LABELLED)} labelled recordings: regimes", times)
    for name, sum_up in (("mean", fmean), ("worst file", min)):
        agreement = [sum_up([each["agreement"] for each in group]) for group in regimes]
        yield _line(f"agreement with labels, {name}", agreement, ".2f")
    changes = sum(each["label_changes"] for each in regimes[0])
    switches = [sum(each["regime_switches"] for each in group) for group in regimes]
    yield _line(f"switches, for {changes} changes of label", switches, "d")


def _heading(title: str, horizons: list[str]) -> str:
    return "| " + " | ".join(f"**{cell}**" for cell in (title, *horizons)) + " |"


def _line(name: str, figures: Sequence[float], style: str = ".3f") -> str:
    return "| " + " | ".join([name, *(format(figure, style) for figure in figures)]) + " |"


def main(data: Path) -> None:
    if not (data / "imu").is_dir():
        raise ModecastError(f"the reference recordings are not in {data}; name their folder")
    before, rest = PAGE.read_text(encoding="utf-8").split(START)
    after = rest.split(END)[1]
    with start_workers() as workers:
        table = "\n".join(table_lines(data, workers))
    with replacing(PAGE) as draft:
        draft.write_text(f"{before}{START}\n\n{table}\n\n{END}{after}", encoding="utf-8")
    print(table)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT.parent / "shared" / "data")
    except ModecastError as error:
        sys.exit(f"Error: {error}")
