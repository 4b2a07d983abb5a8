"""The expert that a trained network drives. Imported with such a model."""

from .arrays import Array, dot, floats, np, raw, store, total, zeros
from .covariates import FRESH_INPUTS, Covariates
from .lessons import trust_of
from .parts import Parts
from .statespace import Network

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The sample of a step from which its loadings are in force.
LOADING_STAGE = 4
_SHARE_SECONDS = 20.0
# As if this had been the size of its changes, beside the online errors, and all of them right.
_SHARE_PRIOR = 0.003
# Once the online experts have found their feet, some caution costs little and spares odd signals.
_OPENING_STEPS = 7
_MAX_SHARE = 0.75
_LOST_DEVIATIONS = 100.0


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
        self._gain = covariates.period / (_SHARE_SECONDS * parts.plan.pace)
        self._agreement = self._energy = 0.0
        self._missing = 0
        self._values, self._level = zeros(channels), zeros(channels)
        self._surprise = zeros(channels)
        self.amendment, self._offset = zeros(channels), zeros(channels)
        self.max_rise, self.max_fall = covariates.reach, zeros(channels)
        terms, self._weights = zeros(*covariates.fresh.shape), zeros(*covariates.fresh.shape)
        self._views = terms, raw(terms), raw(self._weights)
        self._fold = floats(
            [[row == own for row in covariates.rows] for own in range(len(covariates.fresh))]
        )
        # Results are copied into these, so that nothing long-lived moves about the heap.
        self._hidden, self._mean, self._covariance, self._noise = network.start(self._values)

    def amend(self, change: Array) -> None:
        """Make the online forecast this expert's. Both are less the latest sample."""
        covariates = self._covariates
        phase = covariates.follow(change)
        if covariates.period == 1:
            for stage in _STAGES:
                stage(self)
        elif phase < len(_STAGES):
            _STAGES[phase](self)
        terms, terms_raw, weights = self._views
        terms_raw[:] = weights
        terms *= covariates.fresh
        amendment = self.amendment = total(terms, axis=0)
        amendment += self._offset
        change += amendment * self.share

    def file(self) -> None:
        self._covariates.file(self.amendment)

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
        return means, np.sqrt(variances * self._covariates.variance)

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
            states = self._hidden, self._mean, self._covariance, self._noise
            for state, fresh in zip(states, self.network.start(self._values)):
                store(state, fresh)

    def _publish(self) -> None:
        self._covariates.publish()

    def _correct(self) -> None:
        seen = trust_of(self._missing, len(self._values)) if self._missing else 1.0
        mean, covariance, innovation, variance = self.network.correct(
            self._mean, self._covariance, self._noise, self._values, seen
        )
        variance *= self._covariates.variance
        store(self._surprise, self.network.surprise(innovation, variance))
        store(self._mean, mean)
        store(self._covariance, covariance)

    def _recur(self) -> None:
        own, common = self._covariates.own, self._covariates.common
        store(self._hidden, self.network.recur(self._hidden, own, common, self._surprise))

    def _load(self) -> None:
        offset, weights = self.network.loadings(self._hidden, self._mean, self._level)
        offset += weights[FRESH_INPUTS] * self._covariates.anchor
        store(self._offset, offset)
        store(self._weights, dot(self._fold, weights[:FRESH_INPUTS]))

    def _predict(self) -> None:
        state_noise, noise = self.network.noises(self._hidden)
        mean, covariance = self.network.predict(self._mean, self._covariance, state_noise)
        store(self._noise, noise)
        store(self._mean, mean)
        store(self._covariance, covariance)

    def _judge(self) -> None:
        agreement, energy = self._covariates.deep_record()
        self._agreement += (agreement - self._agreement) * self._gain
        self._energy += (energy - self._energy) * self._gain
        prior = _SHARE_PRIOR * len(self._values)
        most = 1.0 if self._covariates.steps < _OPENING_STEPS else _MAX_SHARE
        self.share = min(most, max(0.0, (self._agreement + prior) / (self._energy + prior)))


# A step's work, shared among its first samples.
_STAGES = (
    DeepExpert._measure, DeepExpert._publish, DeepExpert._correct, DeepExpert._recur,
    DeepExpert._load, DeepExpert._predict, DeepExpert._judge,
)  # fmt: skip
