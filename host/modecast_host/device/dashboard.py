"""A live view of a board."""

import json
import time
from collections import deque
from contextlib import nullcontext, suppress
from typing import Any

import numpy as np
from rich.console import Group
from rich.live import Live
from rich.text import Text

from modecast import Forecaster, wire

from ..horizon import duration
from ..output.display import console, note, table
from ..scoring import Scorer
from .diagnosis import complaints, load_of
from .install import describe_board
from .messages import Event, Gap, Message, Notice, Sample, Status, printable
from .ports import Port
from .recorder import describe_losses
from .telemetry import Telemetry

# The scorer leaves out the first 4 s.
_WINDOW_SECONDS = 15
_TRACE_SAMPLES = 40
_BARS = "▁▂▃▄▅▆▇█"


class Dashboard:
    def __init__(self, telemetry: Telemetry) -> None:
        self._telemetry = telemetry
        board = telemetry.board
        channels = len(board["channels"])
        self._missing = [(np.nan,) * channels] * 3
        length = int(_WINDOW_SECONDS * board["rate"]) + board["horizon"]
        self._rows: deque[Any] = deque(maxlen=length)
        # Modes cost a board tens of samples' work and 7 kB of heap, so they are found here.
        self._shadow = Forecaster(channels, board["horizon"], board["rate"])
        self._latest: Sample | Event | None = None
        self._status: Status | None = None

    def take(self, message: Message) -> None:
        if isinstance(message, Sample):
            self._rows.append((message.values, message.forecast, message.spread))
            self._shadow.update(message.values)
        elif isinstance(message, Gap):
            for _ in range(min(message.count, len(self._rows))):
                self._rows.append(self._missing)
                self._shadow.update(self._missing[0])
        elif isinstance(message, Status):
            self._status = message
        elif isinstance(message, Notice):
            note(message.text)
        if isinstance(message, Sample | Event):
            self._latest = message

    def figures(self) -> dict[str, Any]:
        """As `--json` prints them. None stands for what is not known yet."""
        board, timeline = self._telemetry.board, self._telemetry.timeline
        latest, status = self._latest, self._status
        scorer = Scorer(len(board["channels"]), board["horizon"], board["rate"])
        if self._rows:
            scorer.add(*np.array(self._rows).transpose(1, 0, 2))
        waves = [float(mode.frequency) for mode in self._shadow.modes() if mode.frequency > 0]
        return {
            "t": timeline.position / board["rate"],
            "regime": latest and latest.regime,
            "regime_name": latest and latest.regime_name,
            "novelty": latest and latest.novelty,
            "frequency": waves[0] if waves else None,
            "rmse": scorer.scores().rmse,
            "load": status and load_of(status, board["rate"]),
            "lost": dict(timeline.lost),
            "resets": timeline.resets,
            "warnings": list(complaints(status, board["rate"]).values()) if status else [],
        }

    def view(self) -> Group:
        board = self._telemetry.board
        ahead = duration(board["horizon"], board["rate"])
        signal = table("channel", "signal", "now", f"in {ahead}", "±", "unit")
        if self._rows:
            rows = np.array(list(self._rows)[-_TRACE_SAMPLES:])
            for i, name in enumerate(board["channels"]):
                numbers = (f"{value:8.3f}" for value in rows[-1, :, i])
                texts = printable(name), _trace(rows[:, 0, i]), *numbers, board["units"][i]
                signal.add_row(*map(Text, texts))
        lines = map(Text, _phrases(self.figures()))
        return Group(Text(printable(describe_board(board))), signal, *lines)


def _trace(values: np.ndarray) -> str:
    real = values[np.isfinite(values)]
    low, span = (real.min(), np.ptp(real) or 1) if len(real) else (0, 1)
    return "".join(
        _BARS[int((value - low) / span * (len(_BARS) - 1))] if np.isfinite(value) else " "
        for value in values
    )


def _regime(regime: int, name: str) -> str:
    return f"regime {regime} {printable(name)}".rstrip()


def _phrases(figures: dict[str, Any]) -> list[str]:
    def show(value: float | None, layout: str) -> str:
        return "-" if value is None else layout.format(value)

    rmse = figures["rmse"]
    known = figures["regime"] is not None
    return [
        _regime(figures["regime"], figures["regime_name"]) if known else "regime -",
        f"main frequency {show(figures['frequency'], '{:.2f} Hz')}",
        f"novelty {show(figures['novelty'], '{:.2f}')}",
        f"error {show(rmse['modecast'], '{:.2f}')} "
        f"(naive: hold {show(rmse['hold'], '{:.2f}')}, mean {show(rmse['mean'], '{:.2f}')})",
        f"load {show(figures['load'], '{:.0%}')}",
        describe_losses(figures["lost"]),
        *figures["warnings"],
    ]


def watch(port: Port, seconds: float | None, as_json: bool) -> None:
    """A view that redraws itself on a terminal; elsewhere, a line each second."""
    out = console()
    out.soft_wrap = False
    is_live = out.is_terminal and not as_json
    with (
        Telemetry(port, wire.EVERYTHING) as telemetry,
        Live(console=out, auto_refresh=False) if is_live else nullcontext() as live,
        suppress(KeyboardInterrupt),
    ):
        dashboard = Dashboard(telemetry)
        begun = shown = time.monotonic()
        for batch in telemetry.batches():
            for message in batch:
                dashboard.take(message)
            now = time.monotonic()
            is_over = seconds is not None and now - begun >= seconds
            if is_over or now - shown >= (0.2 if is_live else 1):
                shown = now
                if live:
                    live.update(dashboard.view(), refresh=True)
                else:
                    figures = dashboard.figures()
                    line = json.dumps(figures) if as_json else "; ".join(_phrases(figures))
                    print(line, flush=True)
            if is_over:
                return


def watch_events(port: Port, seconds: float | None, as_json: bool) -> None:
    """A line for each change of regime, each start and end of novelty, and each gap."""
    with Telemetry(port, wire.EVENTS) as telemetry, suppress(KeyboardInterrupt):
        begun, said = time.monotonic(), ""
        for batch in telemetry.batches():
            for message in batch:
                if isinstance(message, Notice):
                    note(message.text)
                if not isinstance(message, Event | Gap) or (text := _event(message)) == said:
                    continue
                said, t = text, message.index / telemetry.board["rate"]
                fields = {name: getattr(message, name) for name in message.__slots__}
                print(json.dumps({"t": t} | fields) if as_json else f"{t:9.2f}  {text}", flush=True)
            if seconds is not None and time.monotonic() - begun >= seconds:
                return


def _event(message: Event | Gap) -> str:
    if isinstance(message, Gap):
        return f"gap of {message.count} samples ({message.reason})"
    return _regime(message.regime, message.regime_name) + (", novel" * (message.novelty > 0.5))
