"""Time `modecast simulate` beside padasip's RLS, on the same recording and horizon, in one run.

Usage: python tools/speed_beside_padasip.py [FILE]

The peer has 32 taps and one filter per channel, fitted directly to the horizon. It is handed a
scaled array, while `simulate` also reads the file and scores its forecasts.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import padasip
from threadpoolctl import threadpool_limits

from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.horizon import Horizon
from modecast_host.recording import Recording
from modecast_host.simulation.stream import Simulation

HORIZON = Horizon.parse("0.5s")
TAPS = 32
ROUNDS = 3


def simulate(path: Path) -> None:
    for _ in Simulation(Recording(path), HORIZON).run():
        pass


def padasip_rls(values: np.ndarray, horizon: int) -> np.ndarray:
    filters = [padasip.filters.FilterRLS(TAPS, mu=0.9997, eps=100, w="zeros") for _ in values.T]
    series = np.ascontiguousarray(np.pad(values, ((TAPS + horizon - 1, 0), (0, 0))).T)
    forecasts = np.empty_like(values)
    for row in range(len(values)):
        now = row + horizon
        for channel, (rls, past) in enumerate(zip(filters, series, strict=True)):
            rls.adapt(past[now + TAPS - 1], past[row : row + TAPS])
            forecasts[row, channel] = rls.predict(past[now : now + TAPS])
    return forecasts


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main(path: Path) -> None:
    recording = Recording(path)
    values = np.concatenate([chunk.values for chunk in recording.chunks()])
    scaled = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))
    jobs = lambda: simulate(path), lambda: padasip_rls(scaled, HORIZON.samples(recording.rate))
    with threadpool_limits(1):
        # In turns, so that a change in the machine's speed falls on both alike.
        rounds = [[cpu_seconds(job) for job in jobs] for _ in range(ROUNDS)]
    ours, theirs = np.min(rounds, axis=0) / len(values) * 1e6
    print(f"{path.name}: {len(values):,} rows of {values.shape[1]} channels, best of {ROUNDS}")
    print(f"CPU time per sample: simulate {ours:.1f} µs, padasip's RLS {theirs:.1f} µs")
    print(f"simulate is {theirs / ours:.2f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DEMO_RECORDING)
