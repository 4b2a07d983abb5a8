"""Feed rows to a forecaster, and collect what it says."""

import io

from modecast import Forecaster, model
from modecast.arrays import WIDEST_FLOAT, Array, np

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Replay:
    def __init__(self, settings: "dict[str, Any]") -> None:
        """`settings` are the forecaster's, and perhaps "model": the bytes of a model file."""
        settings = dict(settings)
        data = settings.pop("model", None)
        self.forecaster = Forecaster(**settings)
        names = [""]
        if data:
            header = model.check(io.BytesIO(data))
            model.load(self.forecaster, io.BytesIO(data), header["channels"])
            names += header["names"]
        self._name_numbers = {name: number for number, name in enumerate(names)}
        self._regime = self.forecaster.regime
        self._rows: dict[int, int] = {}
        self._modes: dict[int, tuple[int, list[list[float]]]] = {}

    def run(self, samples: Array) -> Array:
        """A row for each sample: forecast, spread, regime, novelty, and the regime name's number.

        Names count from 1, in the model's order.
        """
        forecaster = self.forecaster
        aheads, spreads, states = [], [], []
        since = 0
        for index, sample in enumerate(samples):
            aheads.append(forecaster.update(sample))
            spreads.append(forecaster.spread)
            regime = forecaster.regime
            states.append((regime, forecaster.novelty, self._name_numbers[forecaster.regime_name]))
            if regime != self._regime:
                self._count(index - since)
                self._keep_modes(self._regime, growth=2)
                self._regime, since = regime, index
        self._count(len(samples) - since)
        self._keep_modes(self._regime, growth=2)
        columns = tuple(np.array(rows, dtype=WIDEST_FLOAT) for rows in (aheads, spreads, states))
        return np.concatenate(columns, axis=1)

    def regimes(self) -> "list[list[Any]]":
        """For each regime: its id, its rows, and its modes as [frequency, decay, amplitude]."""
        for regime in self.forecaster.regimes:
            self._keep_modes(regime, growth=0)
        return [
            [regime, rows, self._modes.get(regime, (0, []))[1]]
            for regime, rows in sorted(self._rows.items())
            if rows
        ]

    def _count(self, rows: int) -> None:
        self._rows[self._regime] = self._rows.get(self._regime, 0) + rows

    def _keep_modes(self, regime: int, growth: int) -> None:
        """Note a regime's modes while the bank still has it, if it has grown enough since."""
        rows = self._rows.get(regime, 0)
        if regime in self.forecaster.regimes and rows >= growth * self._modes.get(regime, (0,))[0]:
            modes = self.forecaster.modes(regime)
            self._modes[regime] = rows, [[m.frequency, m.decay, m.amplitude] for m in modes]
