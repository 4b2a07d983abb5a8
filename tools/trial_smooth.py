"""Cut 0.2 s gaps from recordings, fill them, and compare with linear interpolation.

Usage: python tools/trial_smooth.py FILE...
"""

import sys
import time
from pathlib import Path

import numpy as np

from modecast_host.recording import Recording
from modecast_host.smoothing import smooth

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from systems import cut_gaps, gap_scores

SEEDS = 4

if __name__ == "__main__":
    print("file, error over linear interpolation's, coverage (each per seed), CPU seconds")
    for path in sys.argv[1:]:
        recording = Recording(path)
        values, scores, start = recording.read().values, [], time.process_time()
        for seed in range(SEEDS):
            cut = cut_gaps(values, recording.rate, seed=seed)
            repair = smooth(cut)
            scores.append(gap_scores(values, cut, repair.values, repair.low, repair.high))
        seconds = (time.process_time() - start) / SEEDS
        print(recording.name, *np.round(scores, 3).T, f"{seconds:.1f}", flush=True)
