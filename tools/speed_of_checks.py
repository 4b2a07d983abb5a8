"""Time `modecast evaluate` on one core, two and Dask, or weigh the report of an hour.

Usage: python tools/speed_of_checks.py [cores|report]

Run `cores` on an idle machine: it measures whole commands by the clock, start-up included.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from modecast_host import read
from modecast_host.commands.demo import DEMO_RECORDING

# Uneven, as a fleet's files are.
FLEET_ROWS = (24_000, 12_000, 8000, 6000, 4000)
HOUR_AT_100_HZ = 360_000


def write_recording(path: Path, rows: int, rate: float) -> None:
    """The demo recording, repeated as far as needed."""
    demo = read(DEMO_RECORDING)
    table = np.column_stack([np.arange(rows) / rate, np.resize(demo.values, (rows, 6))])
    np.savetxt(path, table, "%.9g", ",", header=",".join(["t", *demo.channels]), comments="")


def timed(*arguments: object) -> tuple[float, str]:
    command = [sys.executable, "-m", "modecast_host", *map(str, arguments)]
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - start, output


def evaluate(folder: Path, *options: object) -> tuple[float, Any]:
    seconds, output = timed("evaluate", folder, "--json", *options)
    return seconds, without_times(output)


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


def cores(folder: Path) -> None:
    for rows in FLEET_ROWS:
        write_recording(folder / f"{rows}.csv", rows, rate=50)
    runs = {"one core": evaluate(folder, "--jobs", 1), "two cores": evaluate(folder, "--jobs", 2)}
    with loopback_cluster() as cluster:
        runs["two Dask workers"] = evaluate(folder, "--scheduler", cluster.scheduler_address)
    print(f"{len(FLEET_ROWS)} files, {sum(FLEET_ROWS):,} rows of 6 channels, 3 horizons")
    alone, expected = runs["one core"]
    for name, (seconds, figures) in runs.items():
        verdict = "the same figures" if figures == expected else "DIFFERENT FIGURES"
        print(f"{name:17}{seconds:6.1f} s, {alone / seconds:.2f} times as fast, {verdict}")


def report(folder: Path) -> None:
    recording, page = folder / "hour.csv", folder / "hour.html"
    write_recording(recording, HOUR_AT_100_HZ, rate=100)
    seconds, _ = timed("report", recording, "--out", page)
    print(f"An hour of 6 channels at 100 Hz: {page.stat().st_size / 1e6:.2f} MB in {seconds:.0f} s")


if __name__ == "__main__":
    jobs = {"cores": cores, "report": report}
    job = jobs.get(sys.argv[1] if len(sys.argv) > 1 else "cores") or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        job(Path(scratch))
