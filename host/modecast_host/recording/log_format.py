"""What the writer and the reader of logs agree on."""

from typing import Any

LOG_VERSION = 1
# The name of a CSV log's last column, and of an MCAP log's metadata record.
LOG_MARK = "modecast_log"
SAMPLE_TOPIC = "/modecast/sample"
GAP_TOPIC = "/modecast/gap"


def log_time(index: Any, rate: float) -> Any:
    """The seconds of a sample, or of an array of them, to 0.1 µs."""
    return (index * 1e7 / rate + 0.5) // 1 / 1e7
