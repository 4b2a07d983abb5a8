"""Time and weigh the host's commands and library calls, on recordings that it makes up.

Times are CPU seconds, but for `cores`, which goes by the clock and wants an idle machine.
It needs Linux or macOS, which tell what a child process used.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import modecast_host

RATE, HORIZON = 100, 50
CHANNELS = ["ax", "ay", "az", "gx", "gy", "gz"]
ROWS = (1200, 12_000, 120_000)
# Uneven, as a fleet's files are.
FLEET_ROWS = (24_000, 12_000, 8000, 6000, 4000)
MOTIONS = {"stroll": 0.8, "march": 1.7, "shake": 4.3}
MOTION_ROWS = 3000
MODECAST = [sys.executable, "-m", "modecast_host"]
WITHOUT_A_FILE = ("--help", "demo", "bench", "bench --runtime micropython")
ON_A_FILE = (
    "info in.csv",
    "simulate in.csv --horizon 0.5s --out out.csv",
    "simulate in.csv --horizon 0.5s --runtime micropython",
    "fit in.csv --horizon 0.5s --out plain.mcm",
    "fit in.csv --horizon 0.5s --labels label --out named.mcm",
    "simulate in.csv --model named.mcm",
    "merge named.mcm plain.mcm --out merged.mcm",
    "evaluate in.csv",
    "evaluate in.csv --quick",
    "tune in.csv",
    "report in.csv",
    "analyze in.csv",
    "smooth in.csv --out out.csv",
    "train in.csv --horizon 0.5s --steps 100 --out trained.mcm",
)


def motion(rows: int, first: int = 0) -> np.ndarray:
    """Three gaits in turn, with harmonics, a wandering tempo and noise."""
    index = np.arange(first, first + rows)
    gait = index // MOTION_ROWS % len(MOTIONS)
    cycles = np.array([*MOTIONS.values()])[gait] * (index / RATE + 0.2 * np.sin(index / 431))
    shapes = np.random.default_rng(0).normal(size=(len(MOTIONS), 3, 2, len(CHANNELS)))[gait]
    phases = 2 * np.pi * cycles[:, None, None] * np.arange(1, 4)[:, None] + 3 * shapes[:, :, 0]
    waves = (shapes[:, :, 1] * np.sin(phases)).sum(axis=1) + 3 * shapes[:, 0, 0]
    return (waves + np.random.default_rng(first).normal(0, 0.2, waves.shape)).round(4)


def in_seconds(row: int) -> str:
    return f"{row / RATE:.2f}"


def as_iso_date(row: int) -> str:
    return str(np.datetime64("2024-01-31T00:00") + np.timedelta64(row * 1000 // RATE, "ms"))


def as_day_first_date(row: int) -> str:
    date, clock = as_iso_date(row).split("T")
    return f"{'/'.join(reversed(date.split('-')))} {clock}"


def write_recording(
    path: Path, rows: int, stamp: Callable[[int], str] = in_seconds, european: bool = False
) -> None:
    """With labels, and a gap of 20 samples in each stretch of motion."""
    spelling = str.maketrans(",.", ";,") if european else {}
    with path.open("w", encoding="utf-8") as file:
        file.write(f"t,{','.join(CHANNELS)},label\n".translate(spelling))
        for first in range(0, rows, MOTION_ROWS):
            label = [*MOTIONS][first // MOTION_ROWS % len(MOTIONS)]
            for row, sample in enumerate(motion(min(MOTION_ROWS, rows - first), first), first):
                if not 900 <= row - first < 920:
                    cells = [stamp(row), *map(str, sample.tolist()), label]
                    file.write(",".join(cells).translate(spelling) + "\n")


def cpu_seconds(*jobs: Callable[[], object], rounds: int = 1) -> list[float]:
    """The best of each. In turns, so that a change in the machine's speed falls on all alike."""
    times = np.empty((rounds, len(jobs)))
    for turn, place in np.ndindex(times.shape):
        start = time.process_time()
        jobs[place]()
        times[turn, place] = time.process_time() - start
    return times.min(axis=0).tolist()


def command_cost(line: str) -> str:
    """Of the command and its workers. The memory is that of the largest process."""
    child = subprocess.Popen(
        MODECAST + line.split(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    cost = f"{usage.ru_utime + usage.ru_stime:.2f} s, {megabytes:.0f} MB"
    return f"refused in {cost}" if status else cost


def show_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def show_head(*cells: str) -> None:
    show_row(*cells)
    print("|---" * len(cells) + "|")


def commands(sizes: Sequence[int], only: str) -> None:
    show_head("command", *(f"{rows:,} rows" for rows in sizes))
    for line in WITHOUT_A_FILE:
        if only in line:
            show_row(f"`{line}`", command_cost(line), *[""] * (len(sizes) - 1))
    for rows in sizes:
        Path(str(rows)).mkdir()
        write_recording(Path(str(rows), "in.csv"), rows)
    for line in ON_A_FILE:
        if only in line:
            costs = []
            for rows in sizes:
                with chdir(str(rows)):
                    costs.append(command_cost(line))
            show_row(f"`{line}`", *costs)


def refusals() -> None:
    show_head("`simulate` of", "cost")
    for label, content in {
        "an empty file": b"",
        "2 MB of random bytes": np.random.default_rng(0).bytes(2_000_000),
        "one row": b"t,x\n0,1\n",
        "10,000 columns": (b"1.5," * 9999 + b"1.5\n") * 50,
    }.items():
        Path("bad.csv").write_bytes(content)
        show_row(label, command_cost("simulate bad.csv --horizon 25"))


def library(sizes: Sequence[int], only: str) -> None:
    from modecast_host.dynamics import analyze
    from modecast_host.smoothing import smooth

    calls: dict[str, Callable[[Any], object]] = {
        "read": lambda series: modecast_host.read(series.name),
        "forecast": lambda series: modecast_host.forecast(series, HORIZON),
        "evaluate": lambda series: modecast_host.evaluate(series, HORIZON),
        "tune": lambda series: modecast_host.tune(series, HORIZON),
        "dynamics.analyze": lambda series: analyze(series.values, rate=RATE),
        "smoothing.smooth": lambda series: smooth(series.values),
    }
    show_head("call", *(f"{rows:,} rows" for rows in sizes))
    for rows in sizes:
        write_recording(Path(f"{rows}.csv"), rows)
    recordings = [modecast_host.read(f"{rows}.csv") for rows in sizes]
    for name, call in calls.items():
        if only in name:
            times = cpu_seconds(*(partial(call, series) for series in recordings))
            show_row(f"`{name}`", *(f"{seconds:.3g} s" for seconds in times))


def formats(rows: int) -> None:
    from modecast_host.horizon import Horizon
    from modecast_host.recording import Recording
    from modecast_host.recording.logfile import open_log
    from modecast_host.simulation.forecast_file import forecast_writer
    from modecast_host.simulation.stream import Simulation

    def per_row(label: str, job: Callable[[], object]) -> float:
        (seconds,) = cpu_seconds(job)
        show_row(label, f"{seconds / rows * 1e6:.2f}")
        return seconds

    def read(path: Path) -> None:
        for _ in Recording(path).chunks():
            pass

    def write_log(path: Path) -> None:
        with open_log(path, CHANNELS, RATE, HORIZON) as log:
            for index, sample in enumerate(values):
                log.sample(index, sample, sample * 0.9371, abs(sample) + 0.1, 1, "walk", 0.1)
                if index % (RATE // 2) == 0:
                    log.flush()

    def write_forecasts() -> None:
        with forecast_writer(Path("out.csv"), recording) as write:
            for piece in pieces:
                write(*piece)

    show_head(f"{rows:,} rows", "µs a row")
    path, values = Path("in.csv"), motion(rows)
    for label, stamp, european in (
        ("semicolons and decimal commas", in_seconds, True),
        ("ISO dates", as_iso_date, False),
        ("day-first dates", as_day_first_date, False),
        ("plain CSV", in_seconds, False),
    ):
        write_recording(path, rows, stamp, european)
        reading = per_row(f"read {label}", partial(read, path))
    per_row("`numpy.loadtxt`", lambda: np.loadtxt(path, float, None, ",", None, 1, range(7)))
    for log in map(Path, ("log.csv", "log.mcap")):
        per_row(f"write {log}", partial(write_log, log))
        per_row(f"read {log} ({log.stat().st_size // rows} bytes a row)", partial(read, log))
    recording, pieces = Recording(path), list[Any]()
    simulation = Simulation(recording, Horizon(HORIZON, is_seconds=False))
    running = per_row("simulate", lambda: pieces.extend(simulation.run()))
    writing = per_row("write its forecasts", write_forecasts)
    print(f"Reading and writing are {(reading + writing) / (running + writing):.1%} of simulate")


def padasip_rls(values: np.ndarray, taps: int = 32) -> np.ndarray:
    """One filter per channel, fitted directly to the horizon."""
    from padasip.filters import FilterRLS

    filters = [FilterRLS(taps, mu=0.9997, eps=100, w="zeros") for _ in values.T]
    series = np.ascontiguousarray(np.pad(values, ((taps + HORIZON - 1, 0), (0, 0))).T)
    forecasts = np.empty_like(values)
    for row in range(len(values)):
        now = row + HORIZON
        for channel, (rls, past) in enumerate(zip(filters, series, strict=True)):
            rls.adapt(past[now + taps - 1], past[row : row + taps])
            forecasts[row, channel] = rls.predict(past[now : now + taps])
    return forecasts


def peers(rows: int) -> None:
    """padasip is handed a scaled array, while `simulate` also reads the file and scores itself."""
    import kedm
    from statsmodels.tsa.statespace.structural import UnobservedComponents

    from modecast_host.dynamics import cross_map, simplex, smap
    from modecast_host.horizon import Horizon
    from modecast_host.recording import Recording
    from modecast_host.simulation.stream import Simulation
    from modecast_host.smoothing import Choices, smooth

    write_recording(Path("in.csv"), rows)
    values, horizon = motion(rows), Horizon(HORIZON, is_seconds=False)
    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    x, y = values.T[:2].astype(np.float32).copy()
    components = UnobservedComponents(x.astype(float), "local level", autoregressive=8)
    pairs = {
        "simulate; padasip's RLS": (
            lambda: list(Simulation(Recording("in.csv"), horizon).run()),
            lambda: padasip_rls(scaled),
        ),
        "simplex; kEDM": (lambda: simplex(x, 4), lambda: kedm.eval_simplex(x, x, E=4)),
        "S-map; kEDM": (lambda: smap(x, 4, 2), lambda: kedm.eval_smap(x, x, E=4, theta=2)),
        "cross map; kEDM": (
            lambda: cross_map(y, x, 4),
            lambda: kedm.eval_simplex(x, x, target=y, E=4, Tp=0),
        ),
        "level and AR(8); statsmodels": (
            lambda: smooth(x, choices=Choices(1, 0, 8)),
            lambda: components.fit(disp=False),
        ),
    }
    show_head(f"{rows:,} rows", "ours, s", "the peer, s", "times as fast")
    for name, pair in pairs.items():
        ours, theirs = cpu_seconds(*pair, rounds=2)
        show_row(name, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.2f}")


def without_times(output: str) -> Any:
    """The figures of `evaluate --json` that must not depend on where it ran."""
    return json.loads(
        output, object_pairs_hook=lambda pairs: dict(p for p in pairs if p[0] != "us_per_sample")
    )


def loopback_cluster() -> Any:
    """A real Dask scheduler and two worker processes, with no port open to the network."""
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def cores() -> None:
    def evaluate(*options: str) -> tuple[float, Any]:
        start = time.perf_counter()
        output = subprocess.check_output([*MODECAST, "evaluate", ".", "--json", *options])
        return time.perf_counter() - start, without_times(output.decode())

    for rows in FLEET_ROWS:
        write_recording(Path(f"{rows}.csv"), rows)
    runs = {"one core": evaluate("--jobs", "1"), "two cores": evaluate("--jobs", "2")}
    with loopback_cluster() as cluster:
        runs["two Dask workers"] = evaluate("--scheduler", cluster.scheduler_address)
    show_head(f"`evaluate` of {sum(FLEET_ROWS):,} rows on", "s", "times as fast", "figures")
    alone, expected = runs["one core"]
    for name, (seconds, figures) in runs.items():
        verdict = "the same" if figures == expected else "DIFFERENT"
        show_row(name, f"{seconds:.1f}", f"{alone / seconds:.2f}", verdict)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables: dict[str, Callable[[], None]] = {
        "commands": lambda: commands(given.rows or ROWS, given.only),
        "library": lambda: library(given.rows or ROWS, given.only),
        "refusals": refusals,
        "formats": lambda: formats(max(given.rows or ROWS)),
        "peers": lambda: peers(max(given.rows or ROWS[:2])),
        "cores": cores,
    }
    parser.add_argument("table", choices=tables)
    parser.add_argument("--rows", type=int, nargs="+", help="the sizes of recording")
    parser.add_argument("--only", default="", help="only the lines that hold this text")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        tables[given.table]()


if __name__ == "__main__":
    main()
