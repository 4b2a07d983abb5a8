"""The PC side of modecast: recordings, simulation, benchmarks and the command line."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import ModecastError

if TYPE_CHECKING:
    from .api import Result, Series, evaluate, forecast, read, tune

__all__ = ["ModecastError", "Result", "Series", "evaluate", "forecast", "read", "tune"]


def __getattr__(name: str) -> Any:
    # On first use, so that the command line starts without numpy.
    if name in __all__:
        return getattr(importlib.import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
