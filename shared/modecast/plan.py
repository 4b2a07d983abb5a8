"""Check a forecaster's settings, and derive every size and period from them."""

from .arrays import FLOAT_BYTES, const

MAX_CHANNELS = 24
MAX_HORIZON = 100_000
MAX_RATE = 100_000
EXPERTS = ("all", "dmd")

PLAIN_TAPS = 4
# Beyond one free response, so that there is a choice of moments to start it from.
SPARE_ROWS = 16

_DEFAULT_BYTES = const(48_000)
_MIN_PACE = const(50)
_ROW_RATE = const(100)
_MAX_HORIZON_ROWS = const(128)
_LEAN_HORIZON_ROWS = const(26)
_LONG_STRIDE = const(12)
_FINE_ROWS = const(96)
_LEAST_RESPONSE_ROWS = const(64)
_MOST_RESPONSE_ROWS = const(208)
_JOINT_CHANNELS = const(6)

# Sizes, best first: the rows that the analogs search, and the regimes. A budget takes the first
# that fits. As pairs, they would be many objects for the garbage collector to hold at once.
_REACHES = 1536, 1152, 960, 768, 672, 576, 528, 480, 432, 384, 336, 288, 240, 192, 192
_REGIMES = 16, 12, 10, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 6
# After those come the lean ones, whose other parts are cut down too.
_LEAN_REACHES = 336, 240, 192, 168, 144, 120, 96, 72
_LEAN_REGIMES = 8, 6, 4, 4, 3, 2, 2, 2

# Heap taken by objects, views and rounding, measured on a 32-bit build.
_FIXED_OVERHEAD = const(9_480)
_LEAN_OVERHEAD = const(7_350)
# Small arrays and numbers, in floats.
_SUNDRY = const(500)
_CHANNEL_OVERHEAD = const(48)
_REGIME_OVERHEAD = const(100)


def _whole_number(name: str, value: object, low: int, high: int) -> int:
    try:
        if not isinstance(value, bool) and int(value) == value and low <= value <= high:  # type: ignore
            return int(value)  # type: ignore
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")


def _hertz(rate: float) -> float:
    try:
        if 0 < rate <= MAX_RATE:
            return float(rate)
    except TypeError:
        pass
    raise ValueError(f"rate must be above 0 and at most {MAX_RATE} Hz, not {rate!r}")


def feature_counts(channels: int) -> "tuple[int, int]":
    """How many features a signature has, and among how many of them correlations are kept."""
    return 1 + 2 * channels, 1 + 2 * min(channels, _JOINT_CHANNELS)


def gaussian_size(channels: int) -> int:
    """The floats that tell a regime from others."""
    size, joint = feature_counts(channels)
    return 2 * size + joint * joint + channels


def _divide_up(value: int, divisor: int) -> int:
    return -(-value // divisor)


class Plan:
    """Sizes and periods. A row is one entry of the ring: the mean of `decimation` samples."""

    def __init__(
        self,
        channels: int,
        horizon: int,
        rate: float,
        memory: "int | None" = None,
        experts: str = "all",
    ) -> None:
        self.channels = _whole_number("channels", channels, 1, MAX_CHANNELS)
        self.horizon = _whole_number("horizon", horizon, 1, MAX_HORIZON)
        self.rate = _hertz(rate)
        if experts not in EXPERTS:
            raise ValueError(f"experts must be one of {EXPERTS}, not {experts!r}")
        self.analogs = 2 if experts == "all" else 0
        # The others are the two operators, the long mean, and holding.
        self.experts = self.analogs + 4

        # Samples per "second" of every time constant: a slow stream still needs enough of them.
        self.pace = max(self.rate, _MIN_PACE, self.horizon / 4)
        self._fit(memory)

    def _fit(self, memory: "int | None") -> None:
        budget, float_bytes = _DEFAULT_BYTES, FLOAT_BYTES
        sizes = list(zip(_REACHES, _REGIMES, [False] * len(_REACHES)))
        if memory is None:
            sizes = [size for size in sizes if 288 <= size[0] <= 576]
            # Counted at 32 bits on every runtime, so that a simulation matches the board.
            float_bytes = 4
        else:
            budget = _whole_number("memory", memory, 1, 2**40)
            sizes += zip(_LEAN_REACHES, _LEAN_REGIMES, [True] * len(_LEAN_REACHES))
        for reach, self.regimes, self.is_lean in sizes:
            self._set_periods()
            self._set_sizes(reach)
            self.state_bytes = self.bytes_with(float_bytes)
            if self.state_bytes <= budget:
                return
        if memory is not None:
            raise ValueError(
                f"memory of {budget} bytes is too little: these settings need {self.state_bytes}"
            )

    def _set_periods(self) -> None:
        most_rows = _LEAN_HORIZON_ROWS if self.is_lean else _MAX_HORIZON_ROWS
        decimation = self.decimation = max(
            int(self.pace / _ROW_RATE + 0.5), _divide_up(self.horizon, most_rows)
        )
        self.row_pace = self.pace / decimation
        # An analog is held until the next row, so it aims at the middle of that wait.
        self.horizon_rows = max(1, int(self.horizon / decimation + 1 - 0.6 / decimation))

        # Rows per step of the watcher. Few channels, or a slow stream, leave time for more steps.
        rate, channels = self.rate, self.channels
        step = self.watch_rows = 1 if rate < 20 else 4 if rate < 40 else 8 if channels > 3 else 6
        # Rows per round of learning. A distant forecast gains little from the latest few.
        is_distant = self.analogs and step == 8 and self.horizon_rows >= _LONG_STRIDE
        self.stride = _LONG_STRIDE if is_distant else step
        self.cycle = self.stride * decimation
        # A lesson may be filed a sample early.
        wait = self.horizon + 1
        self.lesson_period = max(self.cycle, _divide_up(wait, 2 if self.is_lean else 8))
        self.pending = _divide_up(wait, self.lesson_period)
        # The shared operator gets an example from every channel, so it can skip lessons.
        is_busy = self.analogs and step > 4 and self.lesson_period < 24
        self.shared_every = min(channels, 24 // self.lesson_period) if is_busy else 1

        self.window_rows = int(0.48 * min(self.row_pace, max(rate, 25)) + 0.5)
        # Regimes look at a window about twice a second, and two looks in three feed the scale.
        self.look_rows = step * max(3, int(0.9 * self.window_rows / step))
        self.decision_rows = 3 * self.look_rows // 2

    def _set_sizes(self, reach: int) -> None:
        is_lean, is_slow = self.is_lean, self.stride == 1
        spacing = self.lag_spacing = 1 if is_slow else 2
        self.lags, self.lag_blocks = reach // spacing, 4 if is_lean else 6
        # From this lag on, a whole stride of successors is already in the ring.
        nearest_lag = _divide_up(self.horizon_rows + self.stride - 1, spacing) * spacing
        self.ring_rows = nearest_lag + reach - spacing + 1
        self.fine_rows = _FINE_ROWS if self.decimation > 1 and not is_lean else 0
        wanted = min(max(int(2.56 * self.row_pace), _LEAST_RESPONSE_ROWS), _MOST_RESPONSE_ROWS)
        self.response_rows = min(wanted, self.ring_rows - SPARE_ROWS)
        # What each regime keeps. A lean plan finds modes in the ring alone.
        self.response_size = 0 if is_lean else self.response_rows + self.fine_rows
        # A slow stream is often seasonal, which takes more taps to resolve.
        self.taps = 8 if is_lean else 16 if is_slow else 12
        coupled_inputs = 9 if is_lean else 18
        self.coupled_taps = max(1, min(self.taps // 2, coupled_inputs // self.channels))
        self.operator_size = self.taps + self.coupled_taps * self.channels**2

    @property
    def garbage_reserve(self) -> int:
        """The most that is allocated between two rests, as measured."""
        heavy_turns = 2 if self.stride == 6 else 1
        turn = 6000 + (self.lags + 75 * self.channels) * FLOAT_BYTES
        return heavy_turns * turn + (heavy_turns + 1) * (2 * self.decimation - 1) * 1300

    def bytes_with(self, float_bytes: int) -> int:
        channels, taps = self.channels, self.taps
        frame_rows = self.experts + taps + self.coupled_taps + 6
        rows = self.ring_rows + self.stride + (self.pending + 2) * frame_rows + 2 * taps + 30
        count = (taps + 2) ** 2 + (channels * (self.coupled_taps + 1)) ** 2 + 2 * self.operator_size
        if self.fine_rows:
            rows += self.fine_rows + 2 * SPARE_ROWS
        if self.analogs:
            rows += (self.lag_blocks + 2) * self.stride
            count += 2 * self.lags + self.ring_rows // self.lag_spacing
        joint = feature_counts(channels)[1]
        count += rows * channels + joint**2 + (0 if self.is_lean else (joint + 1) ** 2)
        count += self.regimes * (self.operator_size + self.response_size + gaussian_size(channels))
        # A regime's correlations are kept as bytes.
        each = _REGIME_OVERHEAD + joint**2 * (1 - float_bytes)
        fixed = _LEAN_OVERHEAD if self.is_lean else _FIXED_OVERHEAD
        fixed += channels * _CHANNEL_OVERHEAD
        return (count + _SUNDRY) * float_bytes + fixed + self.regimes * each
