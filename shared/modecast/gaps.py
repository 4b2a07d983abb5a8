"""Screen each sample, and bridge the values that are missing or cannot be real."""

from . import kalman
from .arrays import Array, clip, const, dot, floats, magnitude, np, raw, store, zeros
from .dmd import SharedOperator
from .embedding import Embedding
from .plan import PLAIN_TAPS, Plan
from .scale import Scale

# Squares of larger values, and their ratios to small ones, overflow 32 bits.
MAX_VALUE = 1e12
# A jump of this many standard deviations is a glitch, unless it lasts.
_GLITCH_DEVIATIONS = const(100.0)
_GLITCH_SAMPLES = const(3)
_BRIDGE_SECONDS = const(1.0)
# The filter's gain has settled after this many missing samples.
_FILTER_STEPS = const(8)
# Older taps are learnt from while at most this share of the recent samples was bridged.
_MAX_BRIDGED_SHARE = const(0.3)


class Bridge:
    """Predicts missing values with the one-step operator, and mends them when data returns.

    The Kalman filter's state is a channel's plain taps. Its covariance grows through a gap, and
    tells how much of the first real sample's surprise belongs to the bridged values before it.
    Without that, the seam would look like a sudden movement.

    Bit c of these masks is channel c. `missing`: the latest value was bridged. `doubtful`: the
    embedding holds too much that was. `patchy`: so does the ring's recent past. `absent`: it has
    been missing for so long that it stands at its level. `unseen`: it has never had a value.
    """

    def __init__(
        self, plan: Plan, embedding: Embedding, scale: Scale, operator: SharedOperator
    ) -> None:
        channels = plan.channels
        self.everything = (1 << channels) - 1
        self.missing = self.doubtful = self.patchy = 0
        self.absent = self.unseen = self.everything
        self.busy = True
        self.jumped = False
        self._embedding = embedding
        self._scale = scale
        self._operator = operator
        self._limit = int(_BRIDGE_SECONDS * plan.pace)
        # A jump of the inverse of this is suspect.
        self._gate = zeros(channels) + 1 / MAX_VALUE
        self._missed = [self._limit + 1] * channels
        self._seen = [PLAIN_TAPS] * channels
        self._glitches = [0] * channels
        # The bridged share of the last second or so, in 1/65536.
        self._shares = [0] * channels
        self._covariances = zeros(channels * PLAIN_TAPS, PLAIN_TAPS)

    def is_plain(self, sample: Array) -> bool:
        """True if the sample needs no attention. NaN and infinity fail the comparison."""
        return not self.busy and dot(magnitude(sample - self._embedding.newest), self._gate) < 1

    def follow_scale(self) -> None:
        inverse = self._scale.inverse_deviation
        # For a constant channel any change is a jump, bar the rounding of its value to 32 bits.
        constant = (inverse == 0) / (abs(self._embedding.newest) * 1e-6 + 1e-14)
        gate = inverse * (1 / _GLITCH_DEVIATIONS) + constant
        store(self._gate, np.maximum(gate, 1 / MAX_VALUE))

    def screen(self, values: "list[float]") -> int:
        """Sort the values into real and missing. Returns the channels seen for the first time."""
        latest, gates = self._embedding.newest.tolist(), self._gate.tolist()
        missing = absent = 0
        self.jumped = False
        for channel, value in enumerate(values):
            real = abs(value) < MAX_VALUE
            jump = abs(value - latest[channel]) if real else 0.0
            if jump * gates[channel] >= 1:
                self._glitches[channel] += 1
                # A channel that has been constant gives no measure of a glitch.
                was_constant = not self._scale.inverse_deviation[channel]
                real = was_constant or self._glitches[channel] > _GLITCH_SAMPLES
                if real:
                    self._gate[channel] = max(1 / (jump * _GLITCH_DEVIATIONS), 1 / MAX_VALUE)
                    self.jumped = True
            if real:
                self._glitches[channel] = 0
            if not real:
                missing |= 1 << channel
                if self._missed[channel] >= self._limit:
                    absent |= 1 << channel
        first_seen = self.unseen & ~missing
        self.missing, self.absent = missing, absent
        self.unseen &= missing
        self.busy = True
        return first_seen

    def push(self, values: "list[float]") -> None:
        """Advance the embedding by the screened values."""
        embedding = self._embedding
        self._count()
        filtered = [
            channel
            for channel, missed in enumerate(self._missed)
            if self._seen[channel] < PLAIN_TAPS and missed <= self._limit
        ]
        if not (filtered or self.missing):
            embedding.push(floats(values))
            return

        weights = self._operator.step_weights()
        guess = next_sample(embedding, weights, self._scale).tolist()
        for channel, level in enumerate(self._scale.level.tolist()):
            if self.absent >> channel & 1:
                guess[channel] = level
            elif not (self.missing >> channel & 1 or channel in filtered):
                guess[channel] = values[channel]
        embedding.push(floats(guess))

        transition = np.eye(PLAIN_TAPS, k=-1, dtype=weights.dtype)
        store(transition[0], weights[:PLAIN_TAPS])
        noise = zeros(PLAIN_TAPS, PLAIN_TAPS)
        raw(noise)[0] = 1.0
        for channel in filtered:
            covariance = self._covariances[channel * PLAIN_TAPS : (channel + 1) * PLAIN_TAPS]
            if self._missed[channel] <= _FILTER_STEPS:
                kalman.predict(covariance, transition, noise)
            if not self.missing >> channel & 1:
                taps = embedding.taps[:PLAIN_TAPS, channel]
                kalman.correct(taps, covariance, values[channel] - embedding.level[channel], 0.0)
                embedding.newest[channel] = values[channel]
                if self._seen[channel] == PLAIN_TAPS - 1:
                    covariance *= 0.0

    def uncertainty(self) -> Array:
        """From 0 for a channel that is present to 1 for one that is absent."""
        return floats([min(1, missed / self._limit) for missed in self._missed])

    def _count(self) -> None:
        doubtful = patchy = recent = 0
        for channel, share in enumerate(self._shares):
            bit = 1 << channel
            if self.missing & bit:
                self._missed[channel] = min(self._missed[channel] + 1, self._limit + 1)
                self._seen[channel] = 0
                share += (65536 - share) // self._limit
            else:
                self._missed[channel] = 0
                self._seen[channel] = min(self._seen[channel] + 1, PLAIN_TAPS)
                share = share * (self._limit - 1) // self._limit
            self._shares[channel] = share
            if share > _MAX_BRIDGED_SHARE * 65536 or self.absent & bit:
                patchy |= bit
            if self._seen[channel] < 2:
                doubtful |= bit
            if self._seen[channel] < PLAIN_TAPS or share > _MAX_BRIDGED_SHARE * 32768:
                recent |= bit
        self.patchy, self.doubtful = patchy, doubtful | patchy
        self.busy = bool(recent)


def next_sample(embedding: Embedding, weights: Array, scale: Scale) -> Array:
    """One step of the operator, kept near the level so that no rollout can run away."""
    step = dot(weights, embedding.taps)
    reach = np.maximum(scale.max_rise, abs(embedding.taps[0]))
    return clip(step, -reach, reach) + scale.level
