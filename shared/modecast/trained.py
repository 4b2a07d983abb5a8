"""A model file's network: its description in the header, and putting it to work."""

from .arrays import Array, const, np, zeros
from .deep import DeepExpert
from .heap import Packing
from .parts import Parts
from .plan import MAX_HORIZON
from .statespace import Network, shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MAX_SIZE = const(64)


def float_count(description: "dict[str, Any]") -> int:
    return sum(rows * columns for rows, columns in _shapes(description))


def is_sound(description: "dict[str, Any]") -> bool:
    sizes = description["hidden"], description["states"]
    return (
        all(isinstance(size, int) and 1 < size <= _MAX_SIZE for size in sizes)
        and isinstance(description["horizon"], int)
        and 0 < description["horizon"] <= MAX_HORIZON
        and 0 < description["rate"] < 1e6
        and isinstance(description["seasonal"], bool)
    )


def attach(parts: Parts, description: "dict[str, Any]", fill: "Callable[[Array], None]") -> None:
    """`fill` reads the next array."""
    with Packing():
        arrays = [zeros(*shape) for shape in _shapes(description)]
    for array in arrays:
        fill(array)
    with Packing():
        parts.deep = DeepExpert(parts, Network(np, arrays), description)
    parts.heap.settle()


def _shapes(description: "dict[str, Any]") -> "list[tuple[int, int]]":
    return shapes(description["hidden"], description["states"], description["seasonal"])
