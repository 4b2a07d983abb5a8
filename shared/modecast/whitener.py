"""How well a regime's Gaussian explains the latest window."""

from .arrays import Array, const, np, raw, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .regimes import Bank
    from .signature import Signature

# No one feature counts for more deviations than this.
_MAX_DEVIATIONS = const(7)
# Each variance is widened by this factor, so that rounded correlations stay positive definite.
_WIDENING = const(1.02)
# Above the squared length of any whitened gap.
_CORNER = const(1e9)


class Whitener:
    """Solves without `solve`, which ulab lacks.

    Border a covariance with a gap, and the last row of the Cholesky factor is that gap whitened.
    """

    def __init__(self, joint: int) -> None:
        work = self._work = zeros(joint + 1, joint + 1)
        work[joint, joint] = _CORNER
        self._inner = work[:joint, :joint]
        self._diagonal = work.reshape((work.size,))[: -1 : joint + 2]
        self._column = work[:joint, joint]
        self._row = raw(work[joint][:joint])

    def whiten(
        self, signature: "Signature", bank: "Bank", slot: int
    ) -> "tuple[Array, Array, Array]":
        """The window's gap from a regime's centre, that gap whitened, and the regime's scales.

        The product of the scales is in proportion to the regime's volume.
        """
        floor = signature.floor
        gap = np.maximum(signature.latest, floor)
        gap -= np.maximum(bank.centres[slot], floor)
        variances = bank.scatters[slot] * _WIDENING
        variances += signature.ridge
        limit = np.sqrt(variances)
        limit *= _MAX_DEVIATIONS
        gap = np.maximum(np.minimum(gap, limit), -limit)

        joint = bank.joint
        if signature.size == joint:
            whitened, scales = self._factorise(bank.covariance(slot), variances, gap)
            return gap, whitened, scales
        whitened, scales = self._factorise(bank.covariance(slot), variances[:joint], gap[:joint])
        rest = np.sqrt(variances[joint:])
        return gap, np.concatenate((whitened, gap[joint:] / rest)), np.concatenate((scales, rest))

    def _factorise(self, covariance: Array, variances: Array, gap: Array) -> "tuple[Array, Array]":
        inner = self._inner
        inner *= 0.0
        inner += covariance
        self._diagonal[:] = variances
        self._column[:] = gap
        self._row[:] = raw(gap)
        try:
            factor = np.linalg.cholesky(self._work)
        except ValueError:
            # Rounding or a model may leave what is no covariance. Do without its correlations.
            inner *= 0.0
            self._diagonal[:] = variances
            factor = np.linalg.cholesky(self._work)
        return factor[-1, :-1], np.diag(factor)
