"""How much a job may hold in memory, over all the recordings that it reads whole."""

from dataclasses import dataclass, field
from typing import Literal

from ..errors import ModecastError

# Rows times channels: 1.6 GB, or three days of six channels at 100 Hz.
MAX_VALUES = 200_000_000


@dataclass
class Limit:
    most: int = MAX_VALUES
    unit: Literal["values", "rows"] = "values"
    _spent: float = field(default=0, init=False)

    def spend(self, name: str, rows: float, channels: int) -> None:
        self._spent += rows * channels if self.unit == "values" else rows
        if self._spent > self.most:
            raise ModecastError(
                f"{name}: the limit is {self.most:,} {self.unit}; use fewer, as with --rows"
            )
