"""Forecast a sensor stream in fixed memory, under MicroPython with ulab or under numpy."""

from . import parts  # noqa: F401 (so that all code is loaded before any state is built)
from .forecaster import Forecaster

__all__ = ["Forecaster"]
__version__ = "0.1.0"
