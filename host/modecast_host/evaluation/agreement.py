"""How well regimes agree with a recording's labels."""

from itertools import pairwise
from typing import Any

import numpy as np

from ..scoring import mean_window


def label_agreement(
    labels: np.ndarray, regimes: np.ndarray, rate: float | None
) -> dict[str, Any] | None:
    """None unless two labels are left once the first 2 s after each change are set aside.

    A change takes that long to notice. Unlabelled rows do not count, nor does a passage from one
    motion to another, such as `sit_to_stand`.
    """
    numbers: dict[str, int] = {"": 0}
    codes = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
    rows = np.arange(len(codes))
    # A gap, which has no label, does not restart the wait.
    latest = codes[np.maximum.accumulate(np.where(codes, rows, 0))]
    began = np.maximum.accumulate(np.where(np.diff(latest, prepend=latest[0]), rows, 0))
    is_motion = np.array([_is_motion(label) for label in numbers])
    kept = is_motion[codes] & (rows - began >= mean_window(rate))
    changes = int(np.count_nonzero(np.diff(codes[kept])))
    if not changes:
        return None
    return {
        "agreement": adjusted_mutual_information(codes[kept], regimes[kept]),
        "label_changes": changes,
        "regime_switches": int(np.count_nonzero(np.diff(regimes))),
    }


def stretches_of(labels: np.ndarray) -> list[tuple[int, int]]:
    """Where each run of one motion's label starts and stops."""
    edges = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
    return [(start, stop) for start, stop in pairwise(edges) if _is_motion(labels[start])]


def change_delays(labels: np.ndarray, regimes: np.ndarray) -> np.ndarray:
    """For each change of motion, the rows until it is noticed and until it is settled.

    It is noticed when the regime first differs from the one that prevailed before, and settled
    when it first is the one that prevails after. Both count from the new label's first row. A
    change that keeps the prevailing regime is missed, and takes for ever.
    """
    delays = []
    for before, after in pairwise(stretches_of(labels)):
        if labels[before[0]] != labels[after[0]]:
            old, new = (np.bincount(regimes[slice(*each)]).argmax() for each in (before, after))
            said = regimes[slice(*after)]
            found = np.argmax(said != old), np.argmax(said == new)
            delays.append((np.inf, np.inf) if old == new else found)
    return np.array(delays, float).reshape(-1, 2)


def _is_motion(label: str) -> bool:
    return bool(label) and "_to_" not in label


def adjusted_mutual_information(first: np.ndarray, second: np.ndarray) -> float:
    """1 for the same partition, and 0 on average by chance (Vinh, Epps and Bailey, 2010)."""
    total = len(first)
    _, first, first_sizes = np.unique(first, return_inverse=True, return_counts=True)
    _, second, second_sizes = np.unique(second, return_inverse=True, return_counts=True)
    joint_sizes = np.unique(first * len(second_sizes) + second, return_counts=True)[1]
    entropies = _entropy(first_sizes) + _entropy(second_sizes)
    by_chance = _expected_information(first_sizes, second_sizes, total)
    room = entropies / 2 - by_chance
    return (entropies - _entropy(joint_sizes) - by_chance) / room if room > 1e-12 else 1.0


def _entropy(sizes: np.ndarray) -> float:
    shares = sizes / sizes.sum()
    return float(-np.sum(shares * np.log(shares)))


def _expected_information(first_sizes: np.ndarray, second_sizes: np.ndarray, total: int) -> float:
    """Under shuffling, the overlap of two groups is hypergeometric."""
    log_factorial = np.cumsum(np.log(np.maximum(np.arange(total + 1), 1)))

    def log_choose(n: int, k: Any) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    expected = 0.0
    for a, a_repeats in zip(*np.unique(first_sizes, return_counts=True), strict=True):
        for b, b_repeats in zip(*np.unique(second_sizes, return_counts=True), strict=True):
            both = np.arange(max(1, a + b - total), min(a, b) + 1)
            chance = log_choose(a, both) + log_choose(total - a, b - both) - log_choose(total, b)
            information = both / total * np.log(total * both / (a * b))
            expected += a_repeats * b_repeats * np.sum(information * np.exp(chance))
    return float(expected)
