"""Train on series drawn from a known seasonal model, and compare its noises with the true ones.

Usage: python tools/train_recovery.py
"""

import numpy as np

from modecast_host.training.descent import descend
from modecast_host.training.objective import run
from modecast_host.training.structure import Structure
from modecast_host.training.traces import Episode, Trace, record

ROWS, DAY = 168, 24
# Standard deviations: of the level's steps, of the season's, and of an observation.
TRUTH = np.array([0.15, 0.08, 0.4])
STRUCTURE = Structure(
    seasons=(2 * np.pi / DAY,), swings=(), hidden=2, episode_steps=ROWS, batch=16,
    likelihood_weight=1.0, horizon_weight=0.0, learning_rate=0.03,
)  # fmt: skip


def draw(count: int, random: np.random.Generator) -> Trace:
    level_steps, real, imaginary, noise = random.normal(size=(4, ROWS, count))
    start = 2 * np.exp(2j * np.pi * random.random(count))
    season = start + np.cumsum(real + 1j * imaginary, axis=0) * TRUTH[1]
    season *= np.exp(2j * np.pi * np.arange(ROWS) / DAY)[:, None]
    values = 20 + np.cumsum(level_steps, axis=0) * TRUTH[0] + season.real + noise * TRUTH[2]
    groups = np.array_split(values, -(-count // 8), axis=1)
    trace = Trace.join([record(Episode(group, 1 / 3600, 1), ROWS, 0)[0] for group in groups])
    # A trace is in standard deviations; the truth is in the series' own units.
    unit = values.std(axis=0).astype(np.float32)
    return trace._replace(
        values=trace.values * unit, level=trace.level * unit, variance=trace.variance * unit**2
    )


def recovered(count: int, seed: int, steps: int = 300) -> np.ndarray:
    """The deviations that the network emits for series it has not seen."""
    random = np.random.default_rng(seed)
    unseen, training = draw(32, random), draw(count, random)
    said = run(descend(training, training, STRUCTURE, 1, steps, seed).arrays, unseen)
    shares = np.stack([said.state_noise[:, 0], said.state_noise[:, 2:].mean(axis=1), said.noise])
    return np.sqrt((shares * said.scale)[:, 2 * DAY :].mean(axis=(1, 2)))


def error(deviations: np.ndarray) -> float:
    return float(abs(deviations / TRUTH - 1).mean())


if __name__ == "__main__":
    print("series   level  season   noise   mean error, over 3 seeds")
    print("truth ", *(f"{value:7.3f}" for value in TRUTH))
    for series in (2, 16, 128):
        found = np.array([recovered(series, seed) for seed in range(3)])
        means = (f"{value:7.3f}" for value in found.mean(axis=0))
        print(f"{series:6}", *means, f"{error(found):7.1%}", flush=True)
