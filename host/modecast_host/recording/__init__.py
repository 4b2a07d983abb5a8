"""The one reader of recordings: CSV, TSV, gzip, MCAP logs and standard input."""

from .chunk import Chunk
from .reader import Recording

__all__ = ["Chunk", "Recording"]
