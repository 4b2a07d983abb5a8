"""Decide, window by window, which regime is in force, and how novel the window is."""

import math

from .arrays import Array, const, dot, np, raw, total, zeros
from .novelty import Novelty
from .regimes import MAX_WINDOWS
from .whitener import Whitener

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .guide import Guide
    from .regimes import Bank
    from .signature import Signature

# Counts are of windows, about two a second. A window's misfit is the log of this offset plus its
# mean squared whitened gap, so about 0.5 is usual. Its cost adds the log volume of the regime.
_MISFIT_OFFSET = const(0.75)
_MISFIT_COST = const(4)
# The most that a mean squared gap may weigh when it is learnt from.
_MAX_SQUARE = const(4)
# From this age, a regime learns from two windows in three: every other would lock to a gait.
_MATURE = const(25)

# A regime is left when misfits above the limit add up, over two windows at least...
_MISFIT_LIMIT = const(1.25)
_YOUTH_ALLOWANCE = const(1.2)
_YOUTH = const(25)
_MAX_EXCESS = const(0.8)
_EXCESS_TO_LEAVE = const(0.83)
# A motion with passing oddities, such as the turns in a walk, gets more patience after each.
_EXCESS_PER_FALSE_EXIT = const(2)
# ...or when its whitened gaps keep to one side, as those of a narrower motion within it do.
_DRIFT_GAIN = const(0.12)
_DRIFT_LIMIT = const(0.7)

# Below this misfit, a rival is tried only now and then.
_GOOD_FIT = const(0.9)
# A rival takes over when its lead in cost adds up. It needs none over an unsettled regime...
_HEAD_START = const(1)
_MAX_LEAD = const(2)
_MAX_DEFICIT = const(1)
_LEAD_TO_RETURN = const(1.7)
# ...but a window only counts for it as far as it fits.
_RIVAL_LIMIT = const(0.93)
_RIVAL_SLOPE = const(4)
# A regime with this much excess yields at once to a rival that fits.
_EXCESS_TO_YIELD = const(0.51)
_RECOGNITION = const(0.77)


class Tracker:
    """For each window, call `compare`, `challenge` and `decide`. A model brings a `guide`.

    `is_steady` is False while the current regime is in doubt.
    """

    def __init__(self, bank: "Bank", signature: "Signature") -> None:
        self.is_steady = True
        self.guide: Guide | None = None
        self._bank = bank
        self._signature = signature
        # A lean plan would rather build one for each use than keep it.
        self._whitener = None if bank.plan.is_lean else Whitener(bank.joint)
        self._novelty = Novelty()
        self._gap = zeros(signature.size)
        self._drift = zeros(signature.size)
        self.begin()

    @property
    def novelty(self) -> float:
        return self._novelty.value

    def begin(self, is_new: bool = False) -> None:
        """Forget the evidence about the regime that was in force."""
        self._is_new = is_new
        self._drift *= 0.0
        self._novelty.forget_rival()
        self._square = self._cost = self._excess = self._lead = 0.0
        self._rival = -1
        self.is_leaving = self._is_returning = self._is_challenged = False

    def compare(self) -> None:
        """Weigh the window against the current regime."""
        bank, signature = self._bank, self._signature
        regime = bank.regimes[bank.current]
        if not regime.windows:
            return
        voters = signature.voters or 1
        gap, whitened, scales = self._whiten(bank.current)
        raw(self._gap)[:] = raw(gap)
        square = self._square = float(dot(whitened, whitened)) / voters
        misfit = math.log(square + _MISFIT_OFFSET)
        whitened *= _DRIFT_GAIN * (1 if square < _MAX_SQUARE else (_MAX_SQUARE / square) ** 0.5)
        self._drift *= 1 - _DRIFT_GAIN
        self._drift += whitened
        drift = float(dot(self._drift, self._drift)) / voters
        self._novelty.take_own(misfit, drift, regime.windows if self._is_new else 0)

        limit = _MISFIT_LIMIT
        if regime.windows < _YOUTH and not regime.name:
            limit += _YOUTH_ALLOWANCE * (1 - regime.windows / _YOUTH)
        excess = self._excess = max(0.0, self._excess + min(misfit - limit, _MAX_EXCESS))
        patience = _EXCESS_TO_LEAVE + _EXCESS_PER_FALSE_EXIT * regime.false_exits
        self.is_leaving = excess > patience or (drift > _DRIFT_LIMIT and regime.is_settled())
        self.is_steady = not excess

        is_due = bank.stay < 2 or not bank.stay % (2 if self._novelty.distrust > 0.3 else 4)
        self._is_challenged = is_due or misfit > _GOOD_FIT or self._lead > 0
        if self._is_challenged:
            self._cost = self._cost_of(misfit, scales)

    def challenge(self) -> None:
        """Weigh it against the likeliest other regime too, now and then or if it fits badly."""
        bank, signature = self._bank, self._signature
        if self._is_challenged and self._lead <= 0:
            self._rival = bank.nearest_rival()
        if not self._is_challenged or self._rival < 0:
            if not self._is_new:
                self._novelty.forget_rival()
            return
        _, whitened, scales = self._whiten(self._rival)
        misfit = math.log(float(dot(whitened, whitened)) / (signature.voters or 1) + _MISFIT_OFFSET)
        lead = self._cost - self._cost_of(misfit, scales)
        self._novelty.take_rival(misfit, lead)

        # A named regime was learnt whole and is meant to be found.
        regime, rival = bank.regimes[bank.current], bank.regimes[self._rival]
        is_favoured = not regime.is_settled() or (rival.name and not regime.name)
        lead = min(lead + (_HEAD_START if is_favoured else 0), _MAX_LEAD)
        # Between two names, the better one will do however it fits.
        if not (regime.name and rival.name):
            lead = min(lead, _RIVAL_SLOPE * (_RIVAL_LIMIT - misfit))
        self._lead = max(0.0 if regime.is_settled() else -_MAX_DEFICIT, self._lead + lead)
        # Part of each cycle may be like another motion. So it takes twice the lead to win from a
        # settled regime that fits, or back from the one that has only just taken over.
        is_doubtful = not (self._excess if regime.is_settled() else rival.idle)
        self._is_returning = self._lead > _LEAD_TO_RETURN * (2 if is_doubtful else 1) or (
            self._excess > _EXCESS_TO_YIELD and misfit < _RECOGNITION
        )

    def decide(self) -> bool:
        """Act on the evidence. True if another regime is now in force, or one has begun anew."""
        bank, guide = self._bank, self.guide
        if guide and guide.is_searching:
            best = self._rival if self._lead > 0 else bank.current
            guide.search(best, fits=self._lead > 0 or not self._excess)
            self.begin()
        elif self._is_returning:
            self._return()
        elif (self.is_leaving or not bank.regimes[bank.current].windows) and bank.start():
            # The very first regime has nothing to be unlike.
            self.begin(is_new=len(bank.ids()) > 1)
        elif self.is_leaving and self._lead > 0:
            # Names fill the bank, and the nearest has to do.
            self._return()
        else:
            self._stay()
            return False
        return True

    def _whiten(self, slot: int) -> "tuple[Array, Array, Array]":
        whitener = self._whitener
        if whitener is None:
            whitener = Whitener(self._bank.joint)
        return whitener.whiten(self._signature, self._bank, slot)

    def _cost_of(self, misfit: float, scales: Array) -> float:
        volume = 2 * float(total(np.log(scales))) / (self._signature.voters or 1)
        return _MISFIT_COST * misfit + volume

    def _return(self) -> None:
        self._bank.return_to(self._rival)
        self.begin()

    def _stay(self) -> None:
        bank = self._bank
        regime = bank.regimes[bank.current]
        bank.stay = bank.stay + 1 if bank.stay < MAX_WINDOWS else MAX_WINDOWS // 2 + 1
        if regime.name or (self._excess and regime.is_settled()):
            return
        regime.windows = min(regime.windows + 1, MAX_WINDOWS)
        is_mature = regime.windows >= _MATURE
        if not is_mature or bank.stay % 3:
            weight = _MAX_SQUARE / max(self._square, _MAX_SQUARE)
            bank.learn(self._gap, weight, 1.5 if is_mature else 1)
