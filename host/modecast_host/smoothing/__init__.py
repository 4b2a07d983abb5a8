"""Fill gaps, split a signal into parts and forecast it, with linear-Gaussian state-space models."""

from ..errors import MissingExtraError

try:
    import statsmodels  # noqa: F401
except ImportError as error:
    raise MissingExtraError("statsmodels", "stats") from error

from .fitting import Choices, fit
from .model import Estimate, Model, Variances
from .repair import Repair, smooth

__all__ = ["Choices", "Estimate", "Model", "Repair", "Variances", "fit", "smooth"]
