"""Ridge regression from running second moments, shared by every linear learner."""

from .arrays import Array, const, dot, np, zeros

# Of the mean diagonal: keeps the inverse meaningful at 32 bits.
_RIDGE_FLOOR = const(3e-6)
_NOT_ZERO = const(1e-20)


class Moments:
    """An exponentially forgotten Gram matrix of examples, each `size` features and targets."""

    def __init__(self, size: int, keep: float) -> None:
        self.gram = zeros(size, size)
        self.keep = keep

    def add(self, examples: Array, energy: Array, trust: "Array | None") -> None:
        """Learn from one example per column, each weighted by its inverse energy."""
        weighted = examples / energy
        if trust is not None:
            weighted *= trust
        self.gram *= self.keep
        self.gram += dot(weighted, examples.T)

    def add_one(self, example: Array, energy: float) -> None:
        """As `add`, for one flat example, which is overwritten."""
        # An outer product, added in place: making it would be our largest piece of garbage.
        example += _NOT_ZERO
        column, gram = example.reshape((example.size, 1)), self.gram
        gram /= column
        gram += example * (1 / (energy * self.keep))
        example *= self.keep
        gram *= column

    def agree_with(self, weights: Array) -> None:
        """Rewrite the examples' first targets as `weights` would forecast them."""
        gram = self.gram
        features, count = weights.shape
        gram[:features, features : features + count] = dot(gram[:features, :features], weights)


def unexplained(gram: Array, weights: Array, first_target: int) -> float:
    """The share of the targets' energy that `weights` (one column per target) leave, up to 1."""
    features, count = weights.shape
    end = first_target + count
    energy = float(np.trace(gram[first_target:end, first_target:end]))
    cross = gram[:features, first_target:end]
    slope = dot(gram[:features, :features], weights)
    slope -= cross
    slope -= cross
    slope *= weights
    left = energy + float(np.sum(slope))
    return max(0.0, left / energy) if left < energy else 1.0


def noise_of(gram: Array, weights: Array) -> float:
    """What a ridge should follow: about 1 for noise, and far less for a signal that fits."""
    size = len(gram)
    # With few examples for its size any fit looks good, so noise is then taken for granted.
    youth = size / (size + 3 * float(np.trace(gram)) / size)
    return unexplained(gram, weights, len(weights)) ** 2 + youth**3


def solve(gram: Array, ridge: "Array | float", cross: Array) -> Array:
    """Weights that minimise the error plus `ridge` times their squares; `cross` is XYᵀ."""
    size = len(cross)
    features = gram[:size, :size]
    # ulab tests pivots against an absolute bound, so the matrix is scaled to about 1.
    scale = float(np.trace(features)) / size + 1e-3
    system = zeros(size, size)
    diagonal = system.reshape((size * size,))[:: size + 1]
    diagonal += ridge + _RIDGE_FLOOR * scale
    system += features
    system *= 1 / scale
    weights = dot(np.linalg.inv(system), cross)
    weights *= 1 / scale
    return weights
