"""Time and weigh the reader, the forecast writer and the logs, in CPU time.

python tools/recording_speed.py [--rows 360000] [--scale]
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.horizon import Horizon
from modecast_host.recording import Recording
from modecast_host.recording.logfile import open_log
from modecast_host.simulation.forecast_file import forecast_writer
from modecast_host.simulation.stream import Simulation

RATE = 50
CHANNELS = ["ax", "ay", "az", "gx", "gy", "gz"]
MOTION = Recording(DEMO_RECORDING).read().values


def write_table(path: Path, rows: int, stamp: Callable[[int], str], european: bool = False) -> None:
    cells = [",".join(map(str, row)) for row in MOTION.tolist()]
    spelling = str.maketrans(",.", ";,") if european else {}
    with path.open("w") as file:
        file.write(f"t,{','.join(CHANNELS)}\n".translate(spelling))
        for row in range(rows):
            file.write(f"{stamp(row)},{cells[row % len(cells)]}\n".translate(spelling))


def seconds(row: int) -> str:
    return f"{row / RATE:.2f}"


def iso_date(row: int) -> str:
    return str(np.datetime64("2024-01-31T00:00") + np.timedelta64(row * 1000 // RATE, "ms"))


def day_first_date(row: int) -> str:
    date, clock = iso_date(row).split("T")
    return f"{'/'.join(reversed(date.split('-')))} {clock}"


@contextmanager
def per_row(label: str, rows: int) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{label:44}{(time.process_time() - start) / rows * 1e6:6.2f} µs a row")


def read_all(path: Path) -> None:
    for _ in Recording(path).chunks():
        pass


def formats(folder: Path, rows: int) -> None:
    path = folder / "table.csv"
    write_table(path, rows, seconds)
    with per_row("numpy.loadtxt, plain CSV", rows):
        np.loadtxt(path, delimiter=",", skiprows=1)
    for label, stamp, european in (
        ("plain CSV", seconds, False),
        ("semicolons and decimal commas", seconds, True),
        ("ISO dates", iso_date, False),
        ("day-first dates", day_first_date, False),
    ):
        write_table(path, rows, stamp, european)
        with per_row(f"read {label}", rows):
            read_all(path)
    for name in ("log.csv", "log.mcap"):
        with per_row(f"write {name}", rows), open_log(folder / name, CHANNELS, RATE, 25) as log:
            for index in range(rows):
                sample = MOTION[index % len(MOTION)]
                log.sample(index, sample, sample * 0.9371, abs(sample) + 0.1, 1, "walk", 0.1)
                if index % (RATE // 2) == 0:
                    log.flush()
        with per_row(f"read {name} ({(folder / name).stat().st_size // rows} bytes a row)", rows):
            read_all(folder / name)


def share_of_simulate(folder: Path, rows: int) -> None:
    path = folder / "table.csv"
    write_table(path, rows, seconds)
    clock = time.process_time
    start = clock()
    read_all(path)
    reading, writing, start = clock() - start, 0.0, clock()
    recording = Recording(path)
    with forecast_writer(folder / "out.csv", recording) as write:
        for chunk, forecasts in Simulation(recording, Horizon.parse("25")).run():
            before = clock()
            write(chunk, forecasts)
            writing += clock() - before
    total = clock() - start
    print(f"simulate --out, {total:.1f} s: read {reading / total:.1%}, write {writing / total:.1%}")


def command(label: str, *arguments: object) -> None:
    line = [sys.executable, "-m", "modecast_host", *map(str, arguments)]
    child = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    cost = f"{usage.ru_utime + usage.ru_stime:6.2f} s {usage.ru_maxrss / 1000:5.0f} MB"
    print(f"{label:44}{cost}{'  refused' if status else ''}")


def scale(folder: Path, sizes: list[int]) -> None:
    path, out = folder / "table.csv", folder / "out.csv"
    for rows in sizes:
        write_table(path, rows, seconds)
        command(f"info, {rows:,} rows", "info", path)
        command(f"simulate --out, {rows:,} rows", "simulate", path, "--horizon", 25, "--out", out)
    for label, content in {
        "an empty file": b"",
        "10 MB of random bytes": random.Random(0).randbytes(10_000_000),
        "one row": b"t,x\n0,1\n",
        "10,000 columns": (b"1.5," * 9999 + b"1.5\n") * 200,
    }.items():
        path.write_bytes(content)
        command(f"simulate, {label}", "simulate", path, "--horizon", 25)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=360_000)
    parser.add_argument("--scale", action="store_true", help="also run ten times the rows")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        # First, because a child's peak memory counts what this process held when it forked.
        scale(Path(name), [arguments.rows, 10 * arguments.rows][: 1 + arguments.scale])
        share_of_simulate(Path(name), arguments.rows)
        formats(Path(name), arguments.rows)


if __name__ == "__main__":
    main()
