"""How often `analyze` gives the right verdict on systems whose answer is known.

Usage: python tools/trial_analyze.py [TRIALS]
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from modecast_host.dynamics import analyze

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from systems import coupled_maps, red_noise, shared_rhythm, tent_map

SYSTEMS: list[partial[np.ndarray]] = [
    partial(tent_map, 100),
    partial(tent_map, 1000),
    partial(red_noise, 100, 0.5),
    partial(red_noise, 1000, 0.7),
    partial(red_noise, 1000, 0.95),
    partial(coupled_maps, 1000, 0.1),
    partial(coupled_maps, 300, 0.1),
    partial(coupled_maps, 1000, 0.32, (3.7, 3.7)),
    partial(coupled_maps, 1000, 0.05, (3.8, 3.7)),
    partial(coupled_maps, 1000, 0.0, (3.8, 3.7)),
    partial(shared_rhythm, 120, 12),
    partial(shared_rhythm, 600, 12),
    partial(shared_rhythm, 600, 23.7, noise=0.05),
    partial(shared_rhythm, 600, 50, noise=1.0),
    partial(shared_rhythm, 1000, 37.3, memory=0.8, overtone=0.5),
]


def verdict(make: Callable[..., np.ndarray], seed: int) -> str:
    analysis = analyze(make(seed=seed))
    if len(analysis.channels) == 1:
        return "nonlinear" if analysis.channels["x1"].nonlinearity.nonlinear else "linear"
    return " and ".join(" drives ".join(pair) for pair in analysis.causes) or "no cause"


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    for system in SYSTEMS:
        counts = Counter(verdict(system, seed) for seed in range(trials))
        print(system.func.__name__, system.args, system.keywords or "", dict(counts), flush=True)
