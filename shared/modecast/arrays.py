"""The array module, chosen once: ulab on a board, numpy on a PC.

`raw(a)` is a flat handle on a dense array's memory, and `target[:] = source` copies between two
of them. Under ulab that is 17 times cheaper than assigning arrays. Slice handles once, at
start-up: assigning to part of a memoryview also moves everything behind that part. A handle does
not keep its array alive, so its owner must.

MicroPython compiles `_NAME = const(literal)` into the code, so that it takes no name on the heap.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias, TypeVar

    Array: TypeAlias = Any
    Literal = TypeVar("Literal")
    np: Any
    raw: Any
else:
    Array = object

IS_NUMPY = sys.implementation.name == "cpython"
if IS_NUMPY:
    import numpy as np

    FLOAT = np.float32
    WIDEST_FLOAT = np.float64
    raw = np.ndarray.ravel
    dot = np.ndarray.dot
    take = np.ndarray.take
    total = np.add.reduce
    least = np.minimum.reduce
    greatest = np.maximum.reduce
    argmin = np.ndarray.argmin
else:
    try:
        from ulab import numpy as np  # type: ignore[no-redef]
    except ImportError:
        raise ImportError("modecast needs a MicroPython firmware that includes ulab") from None

    FLOAT = WIDEST_FLOAT = np.float
    raw = memoryview
    dot = np.dot
    take = np.take
    total = np.sum
    least = np.min
    greatest = np.max
    argmin = np.argmin

# Those that every sample needs are looked up once.
minimum, maximum, magnitude = np.minimum, np.maximum, abs

# Added to variances, so that a constant channel divides by no zero.
TINY = 1e-24


def const(value: "Literal") -> "Literal":
    return value


def zeros(*shape: int) -> Array:
    return np.zeros(shape, dtype=FLOAT)


def floats(values: object) -> Array:
    return np.array(values, dtype=FLOAT)


def identity(size: int) -> Array:
    return np.eye(size, dtype=FLOAT)


def store(target: Array, values: Array) -> None:
    """Copy between two dense arrays of one size."""
    raw(target)[:] = raw(values)


def clip(values: Array, low: "Array | float", high: "Array | float") -> Array:
    # Both modules' own `clip` is slower than this.
    return minimum(maximum(values, low), high)


FLOAT_BYTES = zeros(1).itemsize
