"""Refine DMD's eigenvalues by fitting damped waves to the response itself.

That takes out the bias that noise leaves in them. And where a response holds barely one period,
many sets of waves fit it alike; a weak prior then picks the one that a steady motion would give,
with little damping and every wave at its peak at lag 0.
"""

import math

from .arrays import FLOAT, Array, const, dot, np, store, zeros
from .ridge import solve

_ROUNDS = const(8)
# In radians over the whole response.
_SETTLED = const(0.01)
_RESOLUTION = const(1.5)
_MAX_WAVES = const(6)
# Priors and caution, against a fit error of 1 over the whole response.
_PHASE_PRIOR = const(0.012)
_DAMPING_PRIOR = const(0.0002)
_CAUTION = const(1e-3)
_WEAKEST = const(0.005)


def refine(
    response: Array, poles: "list[tuple[float, float]]"
) -> "list[tuple[float, float, float]]":
    """For each wave that holds up: its damping and angle per step, and its mean amplitude."""
    length = len(response)
    lags = np.linspace(1 / length, 1, length, dtype=FLOAT)
    # Damping and angle over the whole response, then the cosine's and the sine's amplitude.
    waves = [[max(0.0, damping * length), angle * length, 0.0, 0.0] for damping, angle in poles]
    waves = [wave for wave in waves if wave[1] > 1][:_MAX_WAVES]
    offset = 0.0
    for done in range(_ROUNDS if waves else 0):
        steps = _improve(waves, response - offset, lags)
        offset += steps[-1]
        if not _join_twins(waves) and done and max(abs(step) for step in steps) < _SETTLED:
            break
    found = [(wave[0] / length, abs(wave[1]) / length, _size(wave)) for wave in waves]
    return [wave for wave in found if wave[2] > _WEAKEST]


def _join_twins(waves: "list[list[float]]") -> bool:
    """Two waves too close to tell apart only cancel each other: make one of them."""
    waves.sort(key=lambda wave: abs(wave[1]))
    for index in range(len(waves) - 1):
        low, high = waves[index], waves[index + 1]
        if abs(high[1]) - abs(low[1]) < _RESOLUTION:
            joined = [
                (low[0] + high[0]) / 2,
                (abs(low[1]) + abs(high[1])) / 2,
                low[2] + high[2],
                0.0,
            ]
            waves[index : index + 2] = [joined]
            return True
    return False


def _size(wave: "list[float]") -> float:
    damping, _, cosine, sine = wave
    mean_square = 1.0 if abs(damping) < 1e-3 else (1 - math.exp(-2 * damping)) / (2 * damping)
    return math.sqrt((cosine * cosine + sine * sine) * mean_square)


def _improve(waves: "list[list[float]]", response: Array, lags: Array) -> "list[float]":
    """One damped Gauss-Newton step on all waves, in place. The offset's step is returned last."""
    slopes = zeros(4 * len(waves) + 1, len(lags))
    slopes[-1] = 1
    priors, values = [], []
    for index, (damping, angle, cosine, sine) in enumerate(waves):
        envelope = np.exp(lags * -damping)
        even, odd = envelope * np.cos(lags * angle), envelope * np.sin(lags * angle)
        wave = even * cosine + odd * sine
        response -= wave
        for row, slope in enumerate((-lags * wave, lags * (even * sine - odd * cosine), even, odd)):
            store(slopes[4 * index + row], slope)
        energy = _size(waves[index]) ** 2
        priors += [_DAMPING_PRIOR * energy * (1 if damping > 0 else 300), 0, 0, _PHASE_PRIOR]
        values += [damping, 0, 0, sine]
    gram = dot(slopes, slopes.T) * (1 / len(lags))
    prior = np.array(priors + [0], dtype=FLOAT)
    pull = dot(slopes, response) * (1 / len(lags)) - prior * np.array(values + [0], dtype=FLOAT)
    steps = solve(gram, prior + np.diag(gram) * _CAUTION, pull).tolist()
    for index, wave in enumerate(waves):
        for part in range(4):
            wave[part] += max(-1.0, min(1.0, steps[4 * index + part]))
        wave[0] = max(wave[0], -3.0)
    return steps
