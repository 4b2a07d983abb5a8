"""Watch for a change of motion, a small step at a time."""

from .arrays import const
from .lessons import trust_of
from .plan import SPARE_ROWS, Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .parts import Parts

# Chores come in rounds of six looks. In the first round, each also tends the overall scale.
_ROUND = const(6)
_STAY_TO_KEEP_OPERATORS = const(6)
# Steps that only a change of regime brings.
_RECALL = -1
_MAKE_ROOM = -2


class Watcher:
    """All the work on regimes. The learner calls `step` once in `plan.watch_rows`.

    A look at the latest window takes `plan.look_rows`, and three steps: measure and compare it;
    try a rival; decide, and do a chore if the regime stays.
    """

    def __init__(self, plan: Plan) -> None:
        self._steps = plan.look_rows // plan.watch_rows
        self._step = self._chore = self._patchy = 0
        self._is_whole = False

    def step(self, parts: "Parts") -> None:
        step = self._step
        self._step = (step + 1) % self._steps
        if step == 0:
            self._look(parts)
        elif step == 1:
            if self._is_whole:
                parts.tracker.challenge()
                if parts.tracker.is_leaving and all(each.windows for each in parts.bank.regimes):
                    self._step = _MAKE_ROOM
            elif not self._chore:
                # The forecasts need a scale as early as can be.
                self._do_chore(parts)
        elif step == 2:
            if self._is_whole and parts.tracker.decide():
                guide = parts.tracker.guide
                if guide:
                    guide.take_name()
                if guide or parts.bank.recall_share:
                    self._step = _RECALL
            else:
                self._do_chore(parts)
        elif step == _MAKE_ROOM:
            parts.bank.make_room()
            self._step = 2
        elif step == _RECALL:
            parts.recall()
            if parts.tracker.guide:
                parts.tracker.guide.find_name()

    def keep_operators(self, parts: "Parts") -> None:
        """Call after a refit: a motion that has lasted a while remembers its operators."""
        if parts.tracker.is_steady and parts.bank.stay >= _STAY_TO_KEEP_OPERATORS:
            parts.bank.absorb_operators(parts.operators)

    def keep_response(self, parts: "Parts") -> None:
        """Add to the current regime's free response, if the ring holds a sound one of its own."""
        bank, bridge, history = parts.bank, parts.bridge, parts.history
        if (
            parts.plan.response_size
            and parts.tracker.is_steady
            and not (bridge.patchy | bridge.missing) & ~bridge.absent
            and history.spare_rows(bank.rows_held()) >= SPARE_ROWS
        ):
            weights = bank.response_weights(parts.scale.variance, bridge.patchy)
            bank.absorb_response(history.next_response(bank.mean(bank.current), weights))

    def _look(self, parts: "Parts") -> None:
        plan, signature, patchy = parts.plan, parts.signature, parts.bridge.patchy
        was_patchy, self._patchy = self._patchy, patchy
        self._is_whole = False
        if patchy == parts.bridge.everything:
            return
        if patchy != was_patchy:
            signature.weigh(trust_of(patchy, plan.channels))
        window = parts.history.ring.latest(plan.window_rows)
        signature.measure(window)
        if len(window) == plan.window_rows:
            self._is_whole = True
            parts.tracker.compare()

    def _do_chore(self, parts: "Parts") -> None:
        if self._patchy == parts.bridge.everything:
            return
        chore = self._chore
        self._chore = chore + 1 if chore + 1 < 2 * _ROUND else _ROUND
        signature, guide = parts.signature, parts.tracker.guide
        trust = trust_of(self._patchy, parts.plan.channels)
        if chore % 3 == 2 and chore > _ROUND:
            self.keep_response(parts)
            return
        parts.scale.follow_variance(signature.mean, signature.variance, trust)
        if guide and guide.named:
            # Names were learnt under their model's own measure of what is alike, so that stays.
            guide.find_name()
        elif chore <= _ROUND or not signature.voters:
            signature.follow_overall(trust)
            signature.weigh(trust)
