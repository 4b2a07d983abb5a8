"""Empirical dynamic modelling: is a signal predictable, how far, and what drives what?"""

from ..errors import MissingExtraError

try:
    import scipy  # noqa: F401
except ImportError as error:
    raise MissingExtraError("scipy", "stats") from error

from .analysis import Analysis, analyze
from .crossmap import cross_map
from .drawing import figures
from .embedding import embed
from .projection import Projection, simplex, smap
from .views import multiview

__all__ = [
    "Analysis",
    "Projection",
    "analyze",
    "cross_map",
    "embed",
    "figures",
    "multiview",
    "simplex",
    "smap",
]
