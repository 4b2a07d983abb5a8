"""The one reader of recordings: CSV, TSV, gzip, MCAP logs and standard input."""

from .chunk import Chunk
from .finding import find_recordings
from .limit import Limit
from .reader import Recording

__all__ = ["Chunk", "Limit", "Recording", "find_recordings"]
