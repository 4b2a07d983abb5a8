"""What a trained network is shown of the forecaster. Imported with such a model."""

from .arrays import TINY, Array, const, dot, floats, np, raw, store, take, total, zeros
from .parts import Parts
from .plan import PLAIN_TAPS, Plan

_STEP_SECONDS = const(0.48)
_RECORD_SECONDS = const(4.0)

# An amendment is a weighted sum of inputs: the online forecast's change from the latest sample,
# then, less the level, the coupled operator, both analogs, the long mean and the latest sample.
INPUTS = 6
# Of a lesson: how far the outcome and those five experts were from the online forecast, how far
# that was from the level, and last the amendment, which the network is not shown.
_GAPS = const(8)
_ENERGIES = const(10)
_POOLED = const(4)
OWN_COVARIATES = _ENERGIES + _GAPS - 2
COMMON_COVARIATES = _POOLED + 5


def step_samples(plan: Plan) -> int:
    """Samples per step of the network and its filter. A slow stream has a step for each."""
    return 1 if plan.stride == 1 else round(_STEP_SECONDS * plan.pace)


class Covariates:
    """Follows a forecaster. Training records it through this class too.

    A channel's `own` covariates are its energies, levels and pitch, and each expert's recent
    record; the `common` ones describe the whole motion. All are ratios of squares, so units and
    signs do not matter.
    """

    def __init__(self, parts: Parts) -> None:
        plan, channels = parts.plan, parts.plan.channels
        self._parts = parts
        self.period = step_samples(plan)
        self.phase = self._unseen = -1
        self.steps = 0
        self._lesson = parts.lessons.count
        # Of a frame's experts. Without analogs, the coupled operator stands in for them.
        rows = (0, 2, 3, 4, 5, 6, 0, 0) if plan.analogs else (0, 2, 2, 2, 3, 4, 0, 0)
        self._rows = np.array(rows, dtype=np.uint8)
        inputs = self.inputs = zeros(INPUTS, channels)
        self._change, experts = raw(inputs[0]), parts.live.experts
        self._copies = [(raw(inputs[-len(experts) + 2 :]), raw(experts[2:]))]
        if not plan.analogs:
            self._copies += [(raw(inputs[row]), raw(experts[2])) for row in (1, 2)]
        self.own, self.common = zeros(OWN_COVARIATES, channels), zeros(COMMON_COVARIATES, 1)
        self.variance, self.reach = zeros(channels) + TINY, zeros(channels)
        # For each pending lesson: the online forecast, and the amendment.
        self._filed = zeros(plan.pending, 2 * channels)
        # Forgotten sums: of the gaps' squares, and of their products with the outcome's.
        self._squares, self._products = zeros(_GAPS, channels), zeros(_GAPS, channels)
        self._count = 0.0

    def follow(self, change: Array) -> int:
        """Take in the online forecast, less the sample. Returns how far into its step that is."""
        self._change[:] = raw(change)
        for target, source in self._copies:
            target[:] = source
        if self._parts.lessons.count != self._lesson:
            self._take_lesson()
        self.phase = (self.phase + 1) % self.period
        return self.phase

    def file(self, amendment: Array) -> None:
        """Call once the live frame has been filed."""
        online = self.inputs[0] + self.inputs[-1]
        store(self._filed[self._parts.lessons.newest], np.concatenate((online, amendment)))

    def deep_record(self) -> "tuple[float, float]":
        """Of late: how far the amendments matched the online errors, and their size."""
        squares = self._squares[-1]
        weights = 1.0 / (self._squares[0] + squares * 0.1 + TINY)
        return float(dot(self._products[-1], weights)), float(dot(squares, weights))

    def measure(self) -> None:
        """Begin a step: renew `variance`, `reach` and the energies."""
        parts, inputs = self._parts, self.inputs
        taps, signature = parts.live.shared[:-2], parts.signature
        # A channel's first value starts everything afresh.
        self.steps = min(self.steps + 1, 1 << 20) if self._unseen == parts.bridge.unseen else 1
        self._unseen = parts.bridge.unseen
        recent = total(taps * taps, axis=0)
        recent *= 1 / len(taps)
        store(self.variance, recent * 0.2)
        self.variance += parts.scale.variance
        # The core's own bound on a forecast starts shut.
        store(self.reach, np.maximum(parts.scale.max_rise, np.sqrt(recent) * 10.0))

        # Beside `recent`, the changes between near taps and between far ones tell the pitch of
        # the strongest modes. The curve tells noise from smooth motion at once.
        moves = taps[1:] - taps[:-1]
        # Until a first window has been measured, there is no mean.
        shift = (signature.mean - parts.live.level) * (signature.variance > 0)
        sizes = np.concatenate((inputs[0], inputs[-2], inputs[-1], moves[0] - moves[1], shift))
        sizes *= sizes
        moves *= moves
        energies = (
            self._squares[0] * (1 / (self._count + 0.01)), recent,
            np.mean(moves[:PLAIN_TAPS], axis=0), np.mean(moves[PLAIN_TAPS:], axis=0),
            signature.variance, sizes,
        )  # fmt: skip
        store(self.own[:_ENERGIES], np.concatenate(energies))

    def publish(self) -> None:
        """Turn the measurements into `own` and `common`."""
        ratios, gains, variance = self.own[:_ENERGIES], self.own[_ENERGIES:], self.variance
        # As a difference of logarithms, no ratio can overflow.
        ratios += variance * 0.01
        store(ratios, np.log(ratios))
        ratios -= np.log(variance)
        # The share of each gap that would have bettered the online forecast, drawn toward 0.
        floor = self._squares[0] + variance
        floor *= 0.2
        store(gains, self._products[1:-1])
        gains /= self._squares[1:-1] + floor
        gains *= 4.0

        analogs, seconds = self._parts.analogs, self.period / self._parts.plan.pace
        common = np.mean(ratios[:_POOLED], axis=1).tolist()
        common += [3 * match for match in raw(analogs.confidence)] if analogs else [2.0, 2.0]
        age = self.steps * seconds
        store(self.common, floats(common + [4 / (1 + 2 * age), 3 * 0.8 ** min(age, 99), 1.0]))
        self._forget(1 - seconds / _RECORD_SECONDS)

    def _forget(self, keep: float) -> None:
        self._count *= keep
        if not self.steps % 4:
            # Forget a wild burst as soon as the core does.
            bound = self.variance * (100 * self._count + 1)
            keep = bound * keep / np.maximum(bound, np.max(self._squares, axis=0))
        self._squares *= keep
        self._products *= keep

    def _take_lesson(self) -> None:
        lessons, channels = self._parts.lessons, len(self.variance)
        self._lesson = lessons.count
        filed = self._filed[lessons.oldest - 1]
        gaps = take(lessons.lesson.experts, self._rows, axis=0)
        gaps -= filed[:channels]
        store(gaps[-2:], filed)
        if lessons.trust is not None:
            gaps *= lessons.trust
        self._products += gaps * gaps[0]
        gaps *= gaps
        self._squares += gaps
        self._count += 1
