"""Turn misfits into novelty."""

import math

from .arrays import const

# On its first visit, a regime's fit does not make a window familiar. That distrust fades.
_DISTRUST = const(4)
_DISTRUST_WINDOWS = const(22)
_GAIN = const(0.44)
# The strangeness that gives a novelty of one half, and how steeply it rises there.
_NOVEL = const(1.6)
_STEEPNESS = const(2)


class Novelty:
    """A window is as strange as the lesser of its misfits to the current regime and to a rival.

    The two come in turn, and `value` follows each at once.
    """

    def __init__(self) -> None:
        self.value = self.distrust = 0.0
        self._smoothed = self._own = 0.0
        self.forget_rival()

    def forget_rival(self) -> None:
        self._rival = math.inf

    def take_own(self, misfit: float, drift: float, first_visit: int) -> None:
        """Begin a window. `first_visit` is the regime's age if this is that, and else 0."""
        self._smoothed = self._strangeness()
        self.distrust = math.exp(-first_visit / _DISTRUST_WINDOWS) if first_visit else 0.0
        self._own = misfit + _DISTRUST * self.distrust + drift
        self._publish()

    def take_rival(self, misfit: float, lead: float) -> None:
        # A new motion may lie within a broad old one. It then fits its own regime far better.
        if lead < 0:
            misfit -= self.distrust * lead
        self._rival = misfit
        self._publish()

    def _strangeness(self) -> float:
        return self._smoothed + (min(self._own, self._rival) - self._smoothed) * _GAIN

    def _publish(self) -> None:
        self.value = 1 / (1 + math.exp(_STEEPNESS * (_NOVEL - self._strangeness())))
