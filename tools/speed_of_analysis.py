"""CPU seconds of `analyze`'s steps beside kEDM's, and of both commands on growing files.

Usage: OMP_NUM_THREADS=1 python tools/speed_of_analysis.py [--commands]
"""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from time import process_time

import kedm
import numpy as np
from statsmodels.tsa.statespace.structural import UnobservedComponents

from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.dynamics import cross_map, simplex, smap
from modecast_host.recording import Recording
from modecast_host.smoothing import Choices, smooth

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from systems import cut_gaps, write_csv


def timed(job: Callable[[], float]) -> tuple[float, float]:
    result = job()
    return min(timeit.repeat(job, timer=process_time, number=1, repeat=2)), result


def beside_peers(values: np.ndarray) -> None:
    x, y = values.T[:2].astype(np.float32).copy()
    jobs = {
        "simplex": (lambda: simplex(x, 4).skill, lambda: kedm.eval_simplex(x, x, E=4)),
        "S-map": (lambda: smap(x, 4, 2).skill, lambda: kedm.eval_smap(x, x, E=4, theta=2)),
        "cross map": (
            lambda: cross_map(y, x, 4).skill,
            lambda: kedm.eval_simplex(x, x, target=y, E=4, Tp=0),
        ),
    }
    for name, pair in jobs.items():
        (ours, skill), (theirs, reference) = map(timed, pair)
        print(
            f"{name}, {len(x):,} rows: {ours:.4f} s, kEDM {theirs:.4f} s, "
            f"ratio {ours / theirs:.2f}, skill differs by {abs(skill - reference):.0e}"
        )
    peer = UnobservedComponents(x.astype(float), "local level", autoregressive=8)
    ours = timed(lambda: smooth(x, choices=Choices(1, 0, 8)).values[0, 0])[0]
    theirs = timed(lambda: peer.fit(disp=False).llf)[0]
    print(f"level + AR(8), {len(x):,} rows: {ours:.2f} s, UnobservedComponents {theirs:.2f} s")


def commands(values: np.ndarray, names: list[str], folder: Path) -> None:
    file = write_csv(folder / "in.csv", names, cut_gaps(values, 50))
    for arguments in (["analyze"], ["smooth", "--out", str(folder / "out.csv")]):
        command = [sys.executable, "-m", "modecast_host", *arguments, str(file), "--rate", "50"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
        print(f"{arguments[0]}, {len(values):,} rows: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    recording = Recording(DEMO_RECORDING)
    demo = recording.read().values[:12_000]
    if "--commands" in sys.argv:
        with tempfile.TemporaryDirectory() as name:
            noise = np.random.default_rng(0).normal(0, 0.02, (120_000, 6))
            for table in (demo[:1200], demo, np.tile(demo, (10, 1)) + noise):
                commands(table, recording.channels, Path(name))
    else:
        for rows in (1200, 12_000):
            beside_peers(demo[:rows])
