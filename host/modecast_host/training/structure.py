"""Which parts the state has: a level, a trend, and oscillators that are seasonal or learnt."""

import math
from dataclasses import dataclass

_HOUR = 3600
_DAY = 24 * _HOUR
_WEEK = 7 * _DAY
_YEAR = 365.25 * _DAY
_MIN_SEASONAL_STEP = _HOUR / 4
_MAX_EPISODE_STEPS = 1344
# In cycles per week, most telling first: the day, the week, the day's harmonics, the week's, and
# how the day's shape varies over the week.
_WEEKLY = (
    7, 1, 14, 21, 28, 35, 42, 49, 56, 63, 70, 77, 84,
    2, 3, 4, 5, 6, 8, 9, 10, 12, 13, 15, 16, 19, 20, 22, 27, 29,
)  # fmt: skip
_MAIN_WEEKLY = 13
_YEARLY = (1, 2, 3, 4, 5, 6)


@dataclass(frozen=True)
class Structure:
    """Angles are in radians per step. `seasons` stay as they are; `swings` are first guesses.

    The first `main_seasons` are expected to be the strongest.
    """

    seasons: tuple[float, ...] = ()
    main_seasons: int = _MAIN_WEEKLY
    swings: tuple[float, ...] = (1.0,)
    hidden: int = 8
    episode_steps: int = 72
    batch: int = 72
    steps: int = 500
    # Of the loss's terms. The outlook is the filter's own forecast, without the other inputs.
    likelihood_weight: float = 0.01
    horizon_weight: float = 1.0
    outlook_weight: float = 0.0
    learning_rate: float = 0.015
    weight_decay: float = 1.5

    @property
    def states(self) -> int:
        return 2 + 2 * len(self.seasons + self.swings)


def structure_for(rate: float | None) -> Structure:
    """Series with a step of 15 minutes or more get the calendar's seasons."""
    if not rate or 1 / rate < 0.99 * _MIN_SEASONAL_STEP:
        return Structure()
    # Months differ in length, and a rate is known to six digits only.
    step = 1 / rate
    cycle, harmonics = (_WEEK, _WEEKLY) if step < 0.9 * _WEEK else (_YEAR, _YEARLY)
    length = _snapped(cycle / step)
    return Structure(
        seasons=tuple(2 * math.pi * k / length for k in harmonics if 2 * k <= length),
        swings=(0.2,),
        episode_steps=int(min(max(4 * length, 96), _MAX_EPISODE_STEPS)),
        batch=8,
        steps=200,
        likelihood_weight=1.0,
        outlook_weight=2.0,
        learning_rate=0.04,
        weight_decay=0.3,
    )


def _snapped(length: float) -> float:
    whole = round(length)
    return whole if abs(length - whole) < (0.3 if whole <= 12 else 0.01) else length
