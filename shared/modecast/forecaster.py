"""The forecaster: its public face, and the work it does on every sample."""

from .arrays import Array, const, dot, maximum, minimum, np, raw
from .heap import Packing
from .intake import Intake
from .learner import Learner
from .plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .modes import Mode
    from .parts import Parts

_NORMAL_90 = const(1.645)


class Forecaster:
    """Learns a stream's regimes as they happen, and forecasts it `horizon` samples ahead.

    Args:
        channels: values per sample.
        horizon: how many samples ahead to forecast.
        rate: samples per second. With the default, time is counted in samples.
        memory: bytes of heap to fit the state in. The default aims at 48,000.
        experts: "all", or "dmd" for the linear operators alone.

    Raises:
        ValueError: for a setting that is out of range, or too little memory.
    """

    def __init__(
        self,
        channels: int,
        horizon: int,
        rate: float = 1.0,
        memory: "int | None" = None,
        experts: str = "all",
    ) -> None:
        # As a global it would lead the garbage collector too deep: see docs/architecture.md.
        from .parts import Parts

        plan = self.plan = Plan(channels, horizon, rate, memory, experts)
        with Packing():
            parts = self.parts = Parts(plan)
            self._intake = Intake(plan.channels)
            self._learner = Learner(parts)
            self._forecast = raw(parts.live.forecast)
        parts.heap.settle()

    def update(self, sample: "Sequence[float] | Array") -> Array:
        """Take one sample, and return the forecast of the one `horizon` steps on.

        NaN means missing. So do infinities, values from 1e12 up, and brief wild glitches.

        Raises:
            ValueError: if the sample is not `channels` numbers. The state is then unchanged.
        """
        # The path is split so that no call has many locals: its frame would go on the heap.
        parts, values = self.parts, self._intake.take(sample)
        if parts.bridge.is_plain(values):
            parts.embedding.push(values)
        elif not self._push_with_care(values.tolist()):
            return self._stand_still()
        to_file = parts.lessons.tick(parts)
        self._learner.observe(parts)
        values = self._look_ahead(parts)
        if to_file:
            parts.combiner.consult()
            parts.lessons.file(parts.bridge.doubtful)
            if parts.deep:
                parts.deep.file()
        return values

    @property
    def spread(self) -> Array:
        """Per channel, half the width of the latest forecast's 90% interval."""
        parts = self.parts
        spread = parts.live.spread
        if not parts.bridge.missing:
            return spread.copy()
        # Through a gap it widens toward the spread of the signal itself.
        blind = parts.scale.variance * _NORMAL_90**2 - spread * spread
        return np.sqrt(np.maximum(blind, 0.0) * parts.bridge.uncertainty() + spread * spread)

    @property
    def regime(self) -> int:
        """The current regime's id, from 0 to 255. A motion that comes back gets its old one."""
        bank = self.parts.bank
        return bank.regimes[bank.current].id

    @property
    def novelty(self) -> float:
        """From 0 to 1: how unlike every known regime the last moments are. Over 0.5 is new."""
        return self.parts.tracker.novelty

    @property
    def regime_name(self) -> str:
        """The name that a loaded model gives the current motion, or "" if it has none."""
        guide = self.parts.tracker.guide
        return guide.name if guide else ""

    @property
    def regimes(self) -> "list[int]":
        """The ids of the regimes in the bank."""
        return self.parts.bank.ids()

    def modes(self, regime: "int | None" = None) -> "list[Mode]":
        """The modes of the current regime or of a stored one, strongest first.

        There are none for noise, or before a regime has lasted about 130 samples.
        """
        # Imported on use, as `path` does: a board that never asks saves the memory.
        from .outlook import modes

        return modes(self.parts, self.parts.bank.slot_of(self.regime if regime is None else regime))

    def path(self) -> Array:
        """The whole forecast: `horizon` rows, of which the last is what `update` returned."""
        from .outlook import path

        return path(self.parts)

    def _look_ahead(self, parts: "Parts") -> Array:
        parts.coupled.forecast()
        ahead = dot(parts.combiner.blend, parts.combiner.inputs)
        bounds = parts.deep
        if bounds is None:
            bounds = parts.scale
        else:
            bounds.amend(ahead)
        ahead = minimum(maximum(ahead, bounds.max_fall), bounds.max_rise)
        ahead += parts.embedding.newest
        self._forecast[:] = raw(ahead)
        return ahead

    def _stand_still(self) -> Array:
        level, deep = self.parts.live.level, self.parts.deep
        if deep:
            # Its seasons go on through a gap.
            deep.amend(level * 0.0)
        self._forecast[:] = raw(level)
        return level.copy()

    def _push_with_care(self, values: "list[float]") -> bool:
        """False if there is nothing to go on: then time stands still until data returns."""
        parts = self.parts
        bridge = parts.bridge
        first_seen = bridge.screen(values)
        if bridge.absent == bridge.everything:
            parts.lessons.spoil()
            return False
        if bridge.jumped:
            parts.coupled.mute()
            if parts.analogs:
                parts.analogs.mute()
        for channel, value in enumerate(values):
            if first_seen >> channel & 1:
                parts.begin_channel(channel, value)
        guide = parts.tracker.guide
        if first_seen == bridge.everything and guide and guide.is_searching:
            guide.guess(parts.embedding.newest)
        bridge.push(values)
        return True
