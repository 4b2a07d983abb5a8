"""Turn whatever a caller passes as a sample into an array, or say what is wrong with it."""

from struct import pack_into

from .arrays import FLOAT_BYTES, IS_NUMPY, WIDEST_FLOAT, Array, np, zeros

_NOT_NUMBERS = TypeError, ValueError, OverflowError


class Intake:
    def __init__(self, channels: int) -> None:
        self._channels = channels
        self._values = zeros(channels)
        self._layout = str(channels) + ("f" if FLOAT_BYTES == 4 else "d")

    def pack(self, sample: Array) -> Array:
        """Under ulab, where making an array costs more. The result is overwritten next time."""
        try:
            if len(sample) == self._channels:
                pack_into(self._layout, self._values, 0, *sample)
                return self._values
        except _NOT_NUMBERS:
            pass
        return self.convert(sample)

    def convert(self, sample: Array) -> Array:
        """At the widest precision, so that no value overflows before it has been screened."""
        try:
            # numpy would parse text and drop imaginary parts, where ulab refuses both.
            is_real = not IS_NUMPY or np.asarray(sample).dtype.kind not in "SUc"
            values = np.array(sample, dtype=WIDEST_FLOAT) if is_real else None
        except _NOT_NUMBERS:
            values = None
        if values is None or len(values.shape) != 1:
            raise ValueError(f"a sample must be a flat sequence of {self._channels} numbers")
        if values.size != self._channels:
            raise ValueError(
                f"a sample must have length {self._channels}, one value per channel, "
                f"not {values.size}"
            )
        return values

    take = convert if IS_NUMPY else pack
