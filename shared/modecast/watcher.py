"""Watch for a change of motion, a small step at a time."""

from .lessons import trust_of
from .plan import SPARE_ROWS, Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .parts import Parts


class Watcher:
    """All the work on regimes. The learner calls `step` once in each stride of rows."""

    def __init__(self, plan: Plan) -> None:
        self._steps = plan.decision_rows // plan.stride
        self._step = -1
        self._deciding = False

    def step(self, parts: "Parts") -> None:
        step = self._step = (self._step + 1) % self._steps
        if step == 0:
            self._measure(parts)
        elif step == 2:
            self._compare(parts)
        elif step == 3:
            self._decide(parts)

    def keep_operators(self, parts: "Parts") -> None:
        """Call after a refit: a motion that has lasted a while remembers its operators."""
        if parts.tracker.is_steady and parts.bank.stay > 4:
            parts.bank.absorb_operators(parts.operators)

    def _measure(self, parts: "Parts") -> None:
        signature, bridge = parts.signature, parts.bridge
        self._deciding = bridge.patchy != bridge.everything
        if self._deciding:
            trust = trust_of(bridge.patchy, parts.plan.channels)
            signature.measure(parts.history.ring, trust)
            parts.scale.follow_variance(signature.mean, signature.variance, trust)
            self._deciding = parts.tracker.wants_window()

    def _compare(self, parts: "Parts") -> None:
        if self._deciding:
            parts.tracker.compare(trust_of(parts.bridge.patchy, parts.plan.channels))

    def _decide(self, parts: "Parts") -> None:
        bank, bridge, history = parts.bank, parts.bridge, parts.history
        if self._deciding and parts.tracker.decide():
            parts.recall()
            return
        is_sound = not (bridge.patchy | bridge.missing) & ~bridge.absent
        if (
            parts.plan.response_size
            and parts.tracker.is_steady
            and is_sound
            and history.spare_rows(bank.rows_held()) >= SPARE_ROWS
        ):
            weights = bank.response_weights(parts.scale.variance, bridge.patchy)
            bank.absorb_response(history.next_response(bank.mean(bank.current), weights))
