"""Seeded series whose dynamics are known, for the tests and the trials in tools/."""

import numpy as np
from scipy.signal import lfilter


def tent_map(rows, seed=0):
    x = [np.random.default_rng(seed).uniform(0.1, 0.9)]
    for _ in range(rows - 1):
        x.append(1.99 * min(x[-1], 1 - x[-1]))
    return np.array(x)


def red_noise(rows, memory=0.8, seed=0):
    """AR(1)."""
    return lfilter([1], [1, -memory], np.random.default_rng(seed).normal(size=rows + 100))[100:]


def coupled_maps(rows, coupling=0.1, growth=(3.8, 3.5), back=0.0, seed=0):
    """Two logistic maps; the first drives the second by `coupling`."""
    states = [np.random.default_rng(seed).uniform(0.2, 0.6, 2)]
    for _ in range(rows + 99):
        x, y = states[-1]
        states.append(
            (x * (growth[0] * (1 - x) - back * y), y * (growth[1] * (1 - y) - coupling * x))
        )
    return np.array(states[100:])


def shared_rhythm(rows, period=12.0, noise=0.3, memory=0.0, overtone=0.0, seed=0):
    """Two series with one period and independent noise; in phase for even seeds."""
    offset = seed % 2 * np.random.default_rng(seed).uniform(0, 2 * np.pi)
    phase = 2 * np.pi * np.arange(rows)[:, None] / period + [0, offset]
    noises = np.column_stack([red_noise(rows, memory, (seed, column)) for column in range(2)])
    return np.sin(phase) + overtone * np.sin(2 * phase + 1) + noise * noises


def cut_gaps(values, rate, seconds=0.2, every=3.0, seed=0):
    """A copy with a gap in all channels, at a random place in each stretch of `every` seconds."""
    length, stride = round(seconds * rate), round(every * rate)
    random, cut = np.random.default_rng(seed), np.array(values)
    for start in range(stride, len(values) - stride, stride):
        start += random.integers(stride - 2 * length)
        cut[start : start + length] = np.nan
    return cut


def gap_scores(values, cut, filled, low, high):
    """RMSE in the gaps over linear interpolation's, with channels standardised; and coverage."""
    rows, gaps = np.arange(len(values)), np.isnan(cut).any(axis=1)
    lines = np.column_stack([np.interp(rows, rows[~gaps], one[~gaps]) for one in cut.T])
    error, linear = (
        np.linalg.norm(((guess - values) / values.std(axis=0))[gaps]) for guess in (filled, lines)
    )
    return error / linear, ((low <= values) & (values <= high))[gaps].mean()


def write_csv(path, names, values):
    rows = (
        ",".join("" if np.isnan(cell) else repr(cell) for cell in row) for row in values.tolist()
    )
    path.write_text("\n".join([",".join(names), *rows]) + "\n")
    return path
