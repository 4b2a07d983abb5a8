"""The expert that a trained network drives. Imported with such a model."""

from .arrays import Array, const, dot, np, raw, store, zeros
from .covariates import INPUTS, Covariates
from .lessons import trust_of
from .parts import Parts
from .statespace import Network

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The sample of a step from which its loadings are in force.
LOADING_STAGE = 4
_SHARE_SECONDS = const(20.0)
# As if this had been the size of its changes, beside the online errors, and all of them right.
_SHARE_PRIOR = const(0.003)
# Once the online experts have found their feet, some caution costs little and spares odd signals.
_OPENING_STEPS = const(7)
_MAX_SHARE = const(0.75)
# Not zero, or there would be no amendment left to judge.
_MIN_SHARE = const(0.001)
_LOST_DEVIATIONS = const(100.0)


class DeepExpert:
    """Its forecast is the online one, plus weighted inputs, plus what its filter's state adds.

    `share` is how much of that amendment is applied. It starts at 1 and follows its record, so
    on a signal unlike any it was trained on, the online experts take over again.
    """

    def __init__(self, parts: Parts, network: Network, description: "dict[str, Any]") -> None:
        channels = parts.plan.channels
        self.network = network
        self.description = description
        self.share = 1.0
        self._parts = parts
        covariates = self._covariates = Covariates(parts)
        self._agreement = self._energy = 0.0
        self._missing = 0
        self._values, self._level = zeros(channels), zeros(channels)
        self._senses = zeros(network.arrays[2].shape[1], channels)
        self.max_rise, self.max_fall = covariates.reach, zeros(channels)
        # The network's work is folded into these once a step, with the share: a row for each
        # input, and last what the state adds.
        self._weights, self._terms = zeros(INPUTS + 1, channels), zeros(INPUTS + 1, channels)
        self._views = raw(self._terms), raw(self._weights), self._terms[:-1], zeros(INPUTS + 1) + 1
        # Results are copied into these, so that nothing long-lived moves about the heap.
        self._hidden, self._mean, self._covariance, self._noise, self._scale = network.start(
            self._values
        )

    def amend(self, change: Array) -> None:
        """Make the online forecast this expert's. Both are less the latest sample."""
        phase = self._covariates.follow(change)
        if self._covariates.period == 1:
            for stage in _STAGES:
                stage(self)
        elif phase < len(_STAGES):
            _STAGES[phase](self)
        change += self._sum_terms()

    def amendment(self) -> Array:
        """What the network would add to the latest online forecast, at a share of 1."""
        return dot(self._views[-1], self._terms) * (1 / self.share)

    def file(self) -> None:
        self._covariates.file(self.amendment())

    def distribution(self, steps: int) -> "tuple[Array, Array]":
        """The filter's own Gaussian forecasts of the next samples: means, and deviations.

        Raises:
            ValueError: from 20 Hz up, where the filter does not see every sample.
        """
        if self._covariates.period > 1:
            raise ValueError("the filter has a distribution for each sample only below 20 Hz")
        network, mean, covariance = self.network, self._mean, self._covariance
        state_noise, noise = network.noises(self._hidden)
        means, variances = zeros(steps, len(noise)), zeros(steps, len(noise))
        for step in range(steps):
            means[step], variances[step], _ = network.expect(mean, covariance, noise)
            mean, covariance = network.predict(mean, covariance, state_noise)
        return means, np.sqrt(variances * self._scale)

    def _sum_terms(self) -> Array:
        terms, weights, products, ones = self._views
        terms[:] = weights
        products *= self._covariates.inputs
        return dot(ones, self._terms)

    def _measure(self) -> None:
        parts, covariates = self._parts, self._covariates
        covariates.measure()
        store(self._values, parts.embedding.newest)
        store(self._level, parts.live.level)
        store(self.max_fall, -covariates.reach)
        self._missing = parts.bridge.missing
        # After a wild value, the filter would take too long to find its way back.
        is_lost = not covariates.steps % 8 and np.any(
            abs(self._mean[0] - self._level) > np.sqrt(covariates.variance) * _LOST_DEVIATIONS
        )
        if covariates.steps == 1 or is_lost:
            states = self._hidden, self._mean, self._covariance, self._noise, self._scale
            for state, fresh in zip(states, self.network.start(self._values)):
                store(state, fresh)

    def _publish(self) -> None:
        self._covariates.publish()

    def _correct(self) -> None:
        network, running = self.network, self._covariates.variance
        seen = trust_of(self._missing, len(self._values)) if self._missing else 1.0
        mean, covariance, square, _ = network.correct(
            self._mean, self._covariance, self._noise, self._values, seen
        )
        store(self._mean, mean)
        store(self._covariance, covariance)
        scale = network.rescale(self._scale, square, running, seen, self._covariates.steps)
        store(self._scale, scale)
        store(self._senses, network.sense(mean, scale, square, running))

    def _recur(self) -> None:
        own, common = self._covariates.own, self._covariates.common
        store(self._hidden, self.network.recur(self._hidden, own, common, self._senses))

    def _load(self) -> None:
        covariates = self._covariates
        agreement, energy = covariates.deep_record()
        gain = covariates.period / (_SHARE_SECONDS * self._parts.plan.pace)
        self._agreement += (agreement - self._agreement) * gain
        self._energy += (energy - self._energy) * gain
        prior = _SHARE_PRIOR * len(self._values)
        most = 1.0 if covariates.steps <= _OPENING_STEPS else _MAX_SHARE
        self.share = min(most, max(_MIN_SHARE, (self._agreement + prior) / (self._energy + prior)))
        offset, weights = self.network.loadings(self._hidden, self._mean, self._level)
        store(self._weights[:-1], weights)
        store(self._weights[-1], offset)
        self._weights *= self.share

    def _predict(self) -> None:
        state_noise, noise = self.network.noises(self._hidden)
        mean, covariance = self.network.predict(self._mean, self._covariance, state_noise)
        store(self._noise, noise)
        store(self._mean, mean)
        store(self._covariance, covariance)


# A step's work, shared among its first samples.
_STAGES = (
    DeepExpert._measure, DeepExpert._publish, DeepExpert._correct, DeepExpert._recur,
    DeepExpert._load, DeepExpert._predict,
)  # fmt: skip
