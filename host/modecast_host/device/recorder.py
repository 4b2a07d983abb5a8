"""Write a board's telemetry to a log."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from modecast import wire

from ..output.display import note
from ..recording.logfile import LogWriter, check_log_path, open_log
from .diagnosis import complaints
from .messages import Gap, Message, Notice, Sample, Status
from .ports import Port
from .telemetry import Telemetry

_FLUSH_SECONDS = 0.25


def record(port: Port, out: Path, limit: int | None, restart: bool) -> dict[str, Any]:
    """Until `limit` samples, or Ctrl-C. Returns the figures, as `--json` prints them."""
    check_log_path(out)
    with Telemetry(port, wire.EVERYTHING, restart) as telemetry:
        board = telemetry.board
        figures: dict[str, Any] = {"file": str(out), "samples": 0, "lost": {}}
        shape = board["channels"], board["rate"], board["horizon"]
        with (
            open_log(out, *shape, **board["options"]) as log,
            suppress(KeyboardInterrupt),
        ):
            note(f"Logging to {out}" + ("" if limit else "; Ctrl-C stops it"))
            _copy(telemetry, log, limit, figures)
        return figures | {"resets": telemetry.timeline.resets, "board": board}


def _copy(telemetry: Telemetry, log: LogWriter, limit: int | None, figures: dict[str, Any]) -> None:
    flushed = time.monotonic()
    warned: set[str] = set()
    for batch in telemetry.batches():
        with _ctrl_c_put_off():
            for message in batch:
                _write(message, log, figures)
                _warn(message, telemetry.board["rate"], warned)
                if figures["samples"] == limit:
                    return
            if not batch or time.monotonic() - flushed > _FLUSH_SECONDS:
                log.flush()
                flushed = time.monotonic()


def _write(message: Message, log: LogWriter, figures: dict[str, Any]) -> None:
    if isinstance(message, Sample):
        log.sample(
            message.index, message.values, message.forecast, message.spread,
            message.regime, message.regime_name, message.novelty,
        )  # fmt: skip
        figures["samples"] += 1
    elif isinstance(message, Gap):
        log.gap(message.index, message.count, message.reason)
        figures["lost"][message.reason] = figures["lost"].get(message.reason, 0) + message.count


def _warn(message: Message, rate: float, warned: set[str]) -> None:
    if isinstance(message, Notice):
        note(message.text)
    elif isinstance(message, Status):
        for part, text in complaints(message, rate).items():
            if part not in warned:
                warned.add(part)
                note(text)


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Inside a flush, it would lose the rows on their way to the file."""
    pressed = []
    before = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def describe_losses(lost: dict[str, int]) -> str:
    causes = ", ".join(f"{reason} {count:,}" for reason, count in lost.items())
    return f"{sum(lost.values()):,} lost ({causes})" if lost else "none lost"
