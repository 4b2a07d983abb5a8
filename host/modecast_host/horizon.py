"""Lengths of time as users write and read them: `25` samples, `0.5s` or `500ms`."""

import re
from dataclasses import dataclass

from .errors import ModecastError

_PATTERN = re.compile(r"(?P<samples>\d+)|(?P<time>\d+\.?\d*|\.\d+) ?(?P<unit>s|ms)")


@dataclass(frozen=True)
class Horizon:
    amount: float
    is_seconds: bool

    @classmethod
    def parse(cls, text: str) -> "Horizon":
        match = _PATTERN.fullmatch(text.strip().lower())
        if not match or not float(match["samples"] or match["time"]):
            raise ValueError(f"{text!r} is neither a number of samples (25) nor a time (0.5s)")
        if match["samples"]:
            return cls(int(match["samples"]), False)
        return cls(float(match["time"]) / (1000 if match["unit"] == "ms" else 1), True)

    def samples(self, rate: float | None) -> int:
        if not self.is_seconds:
            return int(self.amount)
        if rate is None:
            raise ModecastError(
                "the recording has no time column: give --rate, or the horizon in samples"
            )
        return max(1, round(self.amount * rate))


def fast_rate(rate: float | None) -> float | None:
    """The rate, if seconds suit it. Days, years and plain counts are told in samples."""
    return rate if rate and rate > 1 else None


def duration(samples: int, rate: float | None) -> str:
    return f"{samples / rate:.3g} s" if (rate := fast_rate(rate)) else f"{samples} samples"
