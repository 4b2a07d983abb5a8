"""What a trained network is shown of the forecaster. Imported with such a model."""

from .arrays import TINY, Array, clip, dot, floats, np, raw, store, take, zeros
from .parts import Parts
from .plan import RHYTHM_LAGS, Plan

_STEP_SECONDS = 0.48
_RECORD_SECONDS = 4.0
_MEAN_SECONDS = 8.0

# A forecast is a weighted sum of inputs, all less the level: the five experts' forecasts, their
# online blend, and the anchor, a long mean that changes only once a step.
ONLINE = 5
FRESH_INPUTS = 6
INPUTS = 7
# Of a lesson, each less the online forecast: the experts', the outcome, the level, and last the
# deep expert's own, which the network is not shown.
_OUTCOME, _LEVEL, _DEEP = 5, 6, 7
_ENERGIES = 7
OWN_COVARIATES = _ENERGIES + 2 * _DEEP
COMMON_COVARIATES = RHYTHM_LAGS + 9


def step_samples(plan: Plan) -> int:
    """Samples per step of the network and its filter. A slow stream has a step for each."""
    return 1 if plan.stride == 1 else round(_STEP_SECONDS * plan.pace)


class Covariates:
    """Follows a forecaster. Training records it through this class too.

    A channel's `own` covariates are its energies and each expert's recent record; the `common`
    ones describe the whole motion. All are ratios, so units and signs do not matter.
    """

    def __init__(self, parts: Parts) -> None:
        plan, live, channels = parts.plan, parts.live, parts.plan.channels
        self._parts = parts
        self.period = step_samples(plan)
        self.phase = -1
        self.steps = 0
        self._lesson = parts.lessons.count
        self._unseen = -1
        self._seconds = self.period / plan.pace
        # The live frame's row for an outcome is free, and takes the online forecast.
        self.fresh = live.experts
        online = live.experts[0]
        self._views = online, raw(online), live.experts[-1]
        # Without analogs, the shared operator stands in for them.
        self.rows = (2, 3, 4, 1, 6, 0) if plan.analogs else (2, 1, 1, 1, 4, 0)
        self.anchor = zeros(channels)
        self.own, self.common = zeros(OWN_COVARIATES, channels), zeros(COMMON_COVARIATES, 1)
        self.variance = zeros(channels) + TINY
        self.reach, self._mean = zeros(channels), zeros(channels)
        self._taps = live.shared[: plan.taps]
        self._tap_weights = floats([1 / plan.taps] * plan.taps)
        # Tells noise from smooth motion at once, where a window takes a second to fill.
        self._curve = floats([1, -2, 1] + [0] * (plan.taps - 3))
        self._filed = [(zeros(channels), zeros(channels)) for _ in range(plan.pending)]
        gaps = self._gaps = zeros(_DEEP + 1, channels)
        self._gap_views = gaps[:_LEVEL], gaps[_OUTCOME], raw(gaps[_LEVEL]), raw(gaps[_DEEP])
        # Forgotten sums: of the gaps' squares, and of their products with the outcome's.
        self._squares, self._products = zeros(_DEEP + 1, channels), zeros(_DEEP + 1, channels)
        self._count = 0.0

    def follow(self, change: Array) -> int:
        """Take in the online forecast, less the sample. Returns how far into its step that is."""
        parts = self._parts
        parts.combiner.consult()
        online, online_raw, hold = self._views
        online_raw[:] = raw(change)
        online += hold
        if parts.lessons.count != self._lesson:
            self._take_lesson()
        phase = self.phase = (self.phase + 1) % self.period
        return phase

    def file(self, change: Array) -> None:
        """Call once the live frame has been filed, with the deep expert's amendment."""
        online, own = self._filed[self._parts.lessons.newest]
        store(online, self._views[0])
        store(own, change)

    def deep_record(self) -> "tuple[float, float]":
        """Of late: how far the deep expert's changes matched the online errors, and their size."""
        squares = self._squares[_DEEP]
        weights = 1.0 / (self._squares[_OUTCOME] + squares * 0.1 + TINY)
        return float(dot(self._products[_DEEP], weights)), float(dot(squares, weights))

    def measure(self) -> None:
        """Begin a step: renew `variance`, `reach`, `anchor` and the energies."""
        parts, own = self._parts, self.own
        level, scale, taps = parts.live.level, parts.scale, self._taps
        # A channel's first value starts everything afresh.
        self.steps = min(self.steps + 1, 1 << 20) if self._unseen == parts.bridge.unseen else 1
        self._unseen = parts.bridge.unseen
        recent = dot(self._tap_weights, taps * taps)
        variance = self.variance
        store(variance, recent)
        variance *= 0.2
        variance += scale.variance
        # The core's own bound on a forecast starts shut.
        store(self.reach, np.maximum(scale.max_rise, np.sqrt(recent) * 10.0))

        mean, hold = self._mean, self._views[2]
        gain = max(1 / self.steps, self._seconds / _MEAN_SECONDS)
        mean -= level
        mean *= 1 - gain
        mean += hold * gain
        mean = clip(mean, -self.reach, self.reach)
        store(self._mean, level)
        self._mean += mean
        store(self.anchor, mean)
        sizes = np.concatenate((mean, hold, self._views[0], dot(self._curve, taps)))
        sizes *= sizes
        window = parts.signature.latest[len(level) : 3 * len(level)]
        store(own[:_ENERGIES], np.concatenate((recent, window, sizes)))

    def publish(self) -> None:
        """Turn the measurements into `own` and `common`."""
        parts, own, squares = self._parts, self.own, self._squares[:_DEEP]
        ratios = own[: _ENERGIES + _DEEP]
        records, gains = own[_ENERGIES : _ENERGIES + _DEEP], own[_ENERGIES + _DEEP :]
        store(records, squares)
        records *= 1 / (self._count + 0.01)
        # As a difference of logarithms, no ratio can overflow.
        ratios += self.variance * 0.01
        store(ratios, np.log(ratios))
        ratios -= np.log(self.variance)
        # The share of each gap that would have bettered the online forecast, drawn toward 0.
        floor = squares[_OUTCOME] + self.variance
        floor *= 0.2
        store(gains, self._products[:_DEEP])
        gains /= squares + floor
        gains *= 4.0

        age, pooled = self.steps * self._seconds, np.mean(ratios, axis=1).tolist()
        matches = (parts.analogs.confidence.flatten() * 3).tolist() if parts.analogs else [2.5, 2.5]
        common = parts.signature.latest[-RHYTHM_LAGS:].tolist() + matches
        common += [pooled[0], pooled[1], pooled[_ENERGIES + _OUTCOME], parts.tracker.novelty]
        store(self.common, floats(common + [4 / (1 + 2 * age), 3 * 0.8 ** min(age, 99), 1.0]))
        keep = 1 - self._seconds / _RECORD_SECONDS
        self._count *= keep
        if not self.steps % 4:
            # Forget a wild burst as soon as the core does.
            bound = self.variance * (100 * self._count + 1)
            keep = bound * keep / np.maximum(bound, np.max(self._squares, axis=0))
        self._squares *= keep
        self._products *= keep

    def _take_lesson(self) -> None:
        lessons, gaps = self._parts.lessons, self._gaps
        self._lesson = lessons.count
        online, change = self._filed[lessons.oldest - 1]
        forecasts, outcome, level, deep = self._gap_views
        take(lessons.lesson.experts, self.rows, axis=0, out=forecasts)
        forecasts -= online
        level[:] = raw(-online)
        deep[:] = raw(change)
        if lessons.trust is not None:
            gaps *= lessons.trust
        self._products += gaps * outcome
        gaps *= gaps
        self._squares += gaps
        self._count += 1
