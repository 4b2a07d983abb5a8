"""A forecaster's state: every part, built once and wired to the others."""

from .analog import Analogs
from .arrays import zeros
from .combiner import Combiner
from .dmd import CoupledOperator, SharedOperator
from .embedding import Embedding
from .gaps import Bridge
from .heap import Heap
from .history import History
from .interval import Interval
from .lessons import Frame, Lessons
from .plan import Plan
from .regimes import Bank
from .scale import Scale
from .signature import Signature
from .tracker import Tracker
from .watcher import Watcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Parts:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        # A trained model brings one more expert.
        self.deep: Any = None
        self.heap = Heap(plan)
        self.history = History(plan)
        self.signature = Signature(plan)
        self.bank = Bank(plan, self.signature)
        self.tracker = Tracker(self.bank, self.signature)
        self.watcher = Watcher(plan)
        live = self.live = Frame(plan)
        self.lessons = Lessons(plan, live)
        self.embedding = Embedding(plan, live.shared[:-2], live.level)
        scale = self.scale = Scale(plan, self.embedding, live.experts[-2])
        self.analogs = Analogs(plan, live, self.history.ring) if plan.analogs else None
        # Both operators' weights, in the form a regime keeps them.
        self.operators = zeros(plan.operator_size)
        shared_weights = self.operators[: plan.taps]
        self.shared = SharedOperator(plan, scale, shared_weights)
        self.combiner = Combiner(plan, live, scale, shared_weights)
        self.coupled = CoupledOperator(plan, live, scale, self.operators[plan.taps :])
        self.interval = Interval(plan, live)
        self.bridge = Bridge(plan, self.embedding, scale, self.shared)

    def recall(self) -> None:
        """Carry on from what the current regime has learnt."""
        if self.bank.recall(self.operators):
            self.shared.adopt_weights()
            self.coupled.adopt_weights()
            self.combiner.fold()

    def begin_channel(self, channel: int, value: float) -> None:
        """A channel's first value stands for all of its past."""
        self.embedding.fill(channel, value)
        self.history.fill(channel, value)
