"""Lengths of time as users write and read them: `25` samples, `0.5s` or `500ms`."""

import re
from dataclasses import dataclass

from .errors import ModecastError

_SECONDS = {"ms": 0.001, "s": 1, "min": 60, "h": 3600, "d": 86_400}
_PATTERN = re.compile(rf"(?P<amount>\d{{1,12}}(\.\d*)?|\.\d+) ?(?P<unit>{'|'.join(_SECONDS)})?")


@dataclass(frozen=True)
class Horizon:
    amount: float
    is_seconds: bool

    @classmethod
    def parse(cls, text: str) -> "Horizon":
        """Above 0. Samples are written whole, as 1.0 could be a sample or a second."""
        span = cls.parse_any(text)
        if not span.amount or (not span.is_seconds and "." in text):
            raise _not_a_span(text)
        return span

    @classmethod
    def parse_any(cls, text: str) -> "Horizon":
        """Also 0, and fractions of a sample."""
        if not (match := _PATTERN.fullmatch(text.strip().lower())):
            raise _not_a_span(text)
        return cls(float(match["amount"]) * _SECONDS.get(match["unit"], 1), bool(match["unit"]))

    def samples(self, rate: float | None) -> int:
        """A whole number, and 0 only for 0."""
        return max(1, round(self.exact_samples(rate))) if self.amount else 0

    def exact_samples(self, rate: float | None) -> float:
        if not self.is_seconds:
            return self.amount
        if rate is None:
            raise ModecastError(
                f"the recording does not show its rate, so {self} is no number of samples: "
                "give --rate, or that number"
            )
        # A measured rate has six digits, so an hourly one would make a day 24.00002 samples.
        return float(f"{self.amount * rate:.5g}")

    def __str__(self) -> str:
        return f"{self.amount:.12g}" + "s" * self.is_seconds


def _not_a_span(text: str) -> ValueError:
    return ValueError(f"{text!r} is neither a number of samples (25) nor a time (0.5s)")


def fast_rate(rate: float | None) -> float | None:
    """The rate, if seconds suit it. Days, years and plain counts are told in samples."""
    return rate if rate and rate > 1 else None


def duration(samples: int, rate: float | None) -> str:
    if rate := fast_rate(rate):
        return f"{samples / rate:.3g} s"
    return f"{samples} sample{'s' * (samples != 1)}"
