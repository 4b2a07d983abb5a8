"""A regime's modes: rank-truncated Hankel DMD of its mean free response.

The free response is the stretch of signal after a moment, times that moment's value, averaged
over moments and channels. Noise and later disturbances average out of it, and every mode stays in
it with its own frequency and decay. So one short vector holds a regime's one-step dynamics.
"""

import math

from .arrays import Array, const, dot, floats, np, total, zeros
from .eigen import eigenvalues, leading_subspace, peak_of
from .plan import Plan
from .refinement import refine
from .ridge import solve

_HANKEL_ROWS = const(24)
_MAX_RANK = const(12)
# Gavish and Donoho's threshold for singular values, 2.858 times the noise's, squared.
_ABOVE_NOISE = const(8.2)
_RESOLUTION = const(2e-6)
# Of the ring's rate: above this its block means are too weak, and the fine ring takes over.
_CROSSOVER = const(0.35)


class Mode:
    """A damped oscillation: `frequency` in Hz, `decay` in 1/s, `amplitude` in the signal's units.

    With several channels, the amplitude is for one of average variance.
    """

    def __init__(self, frequency: float, decay: float, amplitude: float) -> None:
        self.frequency = frequency
        self.decay = decay
        self.amplitude = amplitude

    def __repr__(self) -> str:
        frequency, decay, amplitude = self.frequency, self.decay, self.amplitude
        return f"Mode(frequency={frequency:.4g}, decay={decay:.3g}, amplitude={amplitude:.3g})"


def modes_of(response: Array, plan: Plan, deviation: float) -> "list[Mode]":
    """The modes in a regime's response, strongest first, given the signal's standard deviation."""
    length, row_rate = plan.response_rows, plan.rate / plan.decimation
    modes = _modes_at(response[:length], row_rate, deviation)
    if plan.fine_rows:
        crossover = _CROSSOVER * row_rate
        fast = _modes_at(response[length:], plan.rate, deviation)
        fast = [mode for mode in fast if mode.frequency > crossover * 0.98]
        modes = fast + [
            mode
            for mode in modes
            if mode.frequency <= crossover and not _is_alias(mode, fast, row_rate)
        ]
    return sorted(modes, key=lambda mode: -mode.amplitude)


def _is_alias(mode: Mode, fast: "list[Mode]", row_rate: float) -> bool:
    for source in fast:
        folded = abs(source.frequency - row_rate * round(source.frequency / row_rate))
        if abs(folded - mode.frequency) < 0.005 * row_rate and mode.amplitude < source.amplitude:
            return True
    return False


def _modes_at(response: Array, rate: float, deviation: float) -> "list[Mode]":
    peak = peak_of(response)
    if peak < 1e-6:
        return []
    response = response * (1 / peak)
    # A sinusoid of amplitude A has a response of amplitude A² / 2.
    return [
        Mode(angle * rate / (2 * math.pi), damping * rate, deviation * math.sqrt(2 * peak * size))
        for damping, angle, size in refine(response, _poles(response))
    ]


def _poles(response: Array) -> "list[tuple[float, float]]":
    """The eigenvalues of the truncated one-step operator, as damping and angle per step."""
    columns = len(response) // 2
    hankel = zeros(_HANKEL_ROWS, columns)
    for row in range(_HANKEL_ROWS):
        # Delays that widen unevenly resolve close frequencies and alias none.
        start = row + (columns - _HANKEL_ROWS + 1) * row * row // (_HANKEL_ROWS - 1) ** 2
        hankel[row] = response[start : start + columns]
    hankel -= np.mean(hankel, axis=1).reshape((_HANKEL_ROWS, 1))
    gram = dot(hankel, hankel.T)
    energy = float(total(np.diag(gram)))
    if energy < 1e-8:
        return []

    basis, energies = leading_subspace(gram, _MAX_RANK)
    # What the leading directions leave is the weaker half of the noise, about a third of its mean.
    noise = 3 * (energy - sum(energies)) / (_HANKEL_ROWS - _MAX_RANK)
    threshold = max(_ABOVE_NOISE * noise, _RESOLUTION * energy)
    kept = [index for index, value in enumerate(energies) if value > threshold]
    if not kept:
        return []
    rank = len(kept)
    states = dot(floats([(basis[:, k] * energies[k] ** -0.5).tolist() for k in kept]), hankel)

    # Regressing each step's change on its midpoint gives the operator's Cayley transform. That
    # is symmetric in time, so noise does not pass for damping as it does in a one-sided fit.
    before, after = states[:, :-1], states[:, 1:]
    middle, change = before + after, after - before
    middle -= np.mean(middle, axis=1).reshape((rank, 1))
    cayley = solve(dot(middle, middle.T), 0.0, dot(middle, change.T))
    poles = []
    for real, imaginary in eigenvalues(cayley):
        # The eigenvalue itself is (1 + s) / (1 - s).
        squared = ((1 + real) ** 2 + imaginary**2 + 1e-9) / ((1 - real) ** 2 + imaginary**2 + 1e-9)
        angle = math.atan2(2 * imaginary, 1 - real * real - imaginary * imaginary)
        poles.append((-0.5 * math.log(squared), angle))
    return poles
