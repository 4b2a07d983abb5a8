"""Find the steady rhythms of a series: the lines that stand out of its spectrum."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, optimize

_MAX_LINES = 8
_MIN_CYCLES = 3
_PADDING = 4
# Frequencies on each side of a line that give its background.
_SURROUNDINGS = 15
# A line's power over the background's mean, beyond the log(rows) that noise alone reaches.
_MARGIN = 4.0


@dataclass(frozen=True)
class Rhythm:
    """`frequencies` are in cycles per row, strongest first; `wave` is their sum plus the drift."""

    frequencies: list[float]
    wave: np.ndarray


def find_rhythm(series: np.ndarray) -> Rhythm:
    seen = np.isfinite(series)
    rows = np.arange(len(series), dtype=float)
    basis = np.column_stack([np.ones(len(rows)), rows / len(rows)])
    frequencies: list[float] = []
    while True:
        known = basis[seen]
        wave = basis @ np.linalg.lstsq(known.T @ known, known.T @ series[seen], rcond=1e-12)[0]
        rest = np.where(seen, series - wave, 0.0)
        if len(frequencies) == _MAX_LINES or rest.std() <= 1e-9 * np.nanstd(series):
            return Rhythm(frequencies, wave)
        if (frequency := _strongest_line(rest)) is None:
            return Rhythm(frequencies, wave)
        frequencies.append(frequency)
        basis = np.column_stack([basis, _sinusoids(frequency, rows)])


def _sinusoids(frequency: float, rows: np.ndarray) -> np.ndarray:
    phase = 2 * np.pi * frequency * rows
    return np.column_stack([np.cos(phase), np.sin(phase)])


def _strongest_line(rest: np.ndarray) -> float | None:
    count = len(rest)
    size = 2 * fft.next_fast_len(_PADDING * count // 2, real=True)
    power = np.abs(fft.rfft(rest, size)) ** 2
    lowest = _MIN_CYCLES * _PADDING
    inner = power[lowest:]
    peaks = np.flatnonzero((inner > power[lowest - 1 : -1]) & (inner >= np.append(inner[1:], 0)))
    for peak in lowest + peaks[np.argsort(-inner[peaks])[:_MAX_LINES]]:
        # Equal reach on both sides, so that a sloping spectrum does not pass for a line.
        reach = min(_SURROUNDINGS * _PADDING, peak)
        background = np.median(power[peak - reach : peak + reach + 1]) / np.log(2)
        if power[peak] > (np.log(count) + _MARGIN) * background:
            return _refine(rest, peak / size, 1 / size)
    return None


def _refine(rest: np.ndarray, frequency: float, step: float) -> float:
    rows = np.arange(len(rest), dtype=float)

    def unexplained(offset: float) -> float:
        basis = _sinusoids(frequency + offset * step, rows)
        overlap = basis.T @ rest
        return -float(overlap @ np.linalg.lstsq(basis.T @ basis, overlap, rcond=1e-9)[0])

    best = optimize.minimize_scalar(unexplained, bounds=(-1, 1), options={"xatol": 1e-3})
    return min(0.5, frequency + float(best.x) * step)
