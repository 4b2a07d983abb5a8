"""The two eigenproblems of DMD, in real arithmetic, from `dot` and `qr` alone."""

import math

from .arrays import Array, const, dot, identity, np

_SUBSPACE_ITERATIONS = const(4)
_MAX_QR_STEPS = const(30)
_TOLERANCE = const(2e-5)
# ulab's `qr` skips entries below an absolute bound, so its inputs are scaled up to this.
_QR_SCALE = const(1e4)


def _orthonormal(matrix: Array) -> Array:
    peak = peak_of(matrix)
    return np.linalg.qr(matrix * (_QR_SCALE / max(peak, 1e-30)))[0]


def peak_of(values: Array) -> float:
    return float(np.max(abs(values)))


def leading_subspace(gram: Array, size: int) -> "tuple[Array, list[float]]":
    """A Gram matrix's `size` leading eigenvectors, as columns, and their eigenvalues."""
    image = gram[:, :: len(gram) // size][:, :size]
    for _ in range(_SUBSPACE_ITERATIONS):
        basis = _orthonormal(image)
        image = dot(gram, basis)
    return basis, np.sum(basis * image, axis=0).tolist()


def eigenvalues(matrix: Array) -> "list[tuple[float, float]]":
    """A real matrix's eigenvalues as (real, imaginary), one for each conjugate pair.

    Double-shift QR steps split a block of one or two rows off the bottom, again and again.
    """
    tolerance = _TOLERANCE * peak_of(matrix)
    found: list[tuple[float, float]] = []
    steps = 0
    while True:
        size = len(matrix)
        if size == 1 or peak_of(matrix[-1][:-1]) <= tolerance:
            block = 1
            found.append((float(matrix[-1, -1]), 0.0))
        else:
            (a, b), (c, d) = matrix[-2:, -2:].tolist()
            trace, determinant = a + d, a * d - b * c
            if size > 2 and steps < _MAX_QR_STEPS and peak_of(matrix[-2:, :-2]) > tolerance:
                steps += 1
                if steps % 10 == 0:  # a nudge, in case the shifts are in a cycle
                    trace, determinant = 1.5 * trace + 1e3 * tolerance, 0.5 * determinant
                shifted = dot(matrix, matrix) - matrix * trace + identity(size) * determinant
                turn = _orthonormal(shifted)
                matrix = dot(turn.T, dot(matrix, turn))
                continue
            block = 2
            discriminant = (a - d) * (a - d) / 4 + b * c
            root = math.sqrt(abs(discriminant))
            if discriminant < 0:
                found.append((trace / 2, root))
            else:
                found += [(trace / 2 + root, 0.0), (trace / 2 - root, 0.0)]
        if size == block:
            return found
        matrix = matrix[:-block, :-block].copy()
        steps = 0
