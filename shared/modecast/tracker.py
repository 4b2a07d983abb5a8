"""Decide, window by window, which regime is in force."""

import math

from .arrays import Array, store, zeros
from .regimes import MAX_WINDOWS, Bank
from .signature import Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .guide import Guide

# Counts are of decisions, one or two a second.
_WINDOWS_TO_RETURN = 3
_WINDOWS_TO_NAME = 2
_WINDOWS_TO_LEAVE = 2
# A stored regime takes over when it is this much nearer, and the current one is no close fit...
_RETURN_RATIO = 0.3
_CLOSE = 0.19
# ...or, from a regime that is young or being left, when it is within this share of its reach.
_RECOGNITION = 0.26


class Tracker:
    """`is_steady` is False while the current regime is in doubt. A model brings a `guide`."""

    def __init__(self, bank: Bank, signature: Signature) -> None:
        self.novelty = 0.0
        self.is_steady = True
        self.guide: Guide | None = None
        self._bank = bank
        self._signature = signature
        self._distances = zeros(len(bank.regimes))
        self._misfits = self._rival_wins = 0

    def wants_window(self) -> bool:
        signature = self._signature
        return signature.is_whole or bool(
            signature.is_usable and self.guide and self.guide.is_searching
        )

    def compare(self, trust: "Array | None") -> None:
        bank, signature = self._bank, self._signature
        # Names were learnt under their model's own measure of what is alike, so that stays.
        if not (self.guide and self.guide.namer):
            signature.follow_overall(trust)
        if trust is not None:
            signature.borrow(bank.signatures[bank.current], trust)
        store(self._distances, signature.distances(signature.latest, bank.signatures))

    def decide(self) -> bool:
        """Act on the last comparison. True if another regime is now in force."""
        bank, guide, distances = self._bank, self.guide, self._distances.tolist()
        before = bank.current
        if guide and guide.is_searching:
            guide.search(distances)
            return True
        if bank.regimes[before].windows:
            self._follow(distances, guide.favourite(distances) if guide else None)
        else:
            bank.learn(0.0)
        if guide:
            guide.find_name(distances)
        return bank.current != before

    def _follow(self, distances: "list[float]", favourite: "int | None") -> None:
        bank = self._bank
        regimes, current = bank.regimes, bank.current
        # A young regime may be the passage between two motions, or a known one not yet recognised.
        young = not regimes[current].is_settled()
        share, rival, rival_share = distances[current] / regimes[current].reach(), current, math.inf
        for slot, regime in enumerate(regimes):
            regime.idle = min(regime.idle + 1, MAX_WINDOWS)
            if (
                slot != current
                and regime.is_settled()
                and distances[slot] < rival_share * regime.reach()
            ):
                rival, rival_share = slot, distances[slot] / regime.reach()
        strangeness = rival_share if young else min(share, rival_share)
        self.novelty = 0.0 if strangeness == math.inf else 1 - 1 / (1 + strangeness * strangeness)

        self._misfits = self._misfits + 1 if share > 1 else 0
        leaving = self._misfits >= _WINDOWS_TO_LEAVE
        if favourite is not None and favourite != current:
            # A named regime was learnt whole and is meant to be found, so less evidence will do.
            rival, wins, needed = favourite, True, 1 if self._misfits else _WINDOWS_TO_NAME
        else:
            is_nearer = max(_CLOSE, distances[rival] / _RETURN_RATIO) < distances[current]
            is_recognised = rival_share < _RECOGNITION
            wins = (is_nearer and rival_share < 1) or (is_recognised and (young or leaving))
            wins = wins and not regimes[rival].name
            needed = 1 if leaving and is_recognised else _WINDOWS_TO_RETURN
        self._rival_wins = self._rival_wins + 1 if wins else 0

        distance = distances[current]
        returning = self._rival_wins >= needed
        if not returning and leaving and bank.start():
            distance = 0.0
            self._misfits = self._rival_wins = 0
        # If no regime could start, names fill the bank, and the nearest has to do.
        elif returning or (leaving and rival_share < share):
            bank.return_to(rival)
            distance = distances[rival]
            self._misfits = self._rival_wins = 0
        self.is_steady = not (self._misfits or self._rival_wins)
        if young or not self._misfits:
            bank.learn(distance)
        bank.stay = min(bank.stay + 1, MAX_WINDOWS)
