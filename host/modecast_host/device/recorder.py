"""Write a board's telemetry to a log."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from modecast import wire

from ..output.display import note
from ..recording.logfile import LogWriter, check_log_path, open_log
from .diagnosis import complaints
from .messages import Gap, Notice, Sample, Status
from .ports import Port
from .telemetry import Telemetry

_FLUSH_SECONDS = 0.25


def record(port: Port, out: Path, limit: int | None, restart: bool) -> dict[str, Any]:
    """Until `limit` samples, or Ctrl-C. Returns the figures, as `--json` prints them."""
    check_log_path(out)
    with Telemetry(port, wire.EVERYTHING, restart) as telemetry:
        board = telemetry.board
        figures: dict[str, Any] = {"file": str(out), "samples": 0, "lost": {}}
        with (
            open_log(out, board["channels"], board["rate"], board["horizon"]) as log,
            suppress(KeyboardInterrupt),
        ):
            note(f"Logging to {out}" + ("" if limit else "; Ctrl-C stops it"))
            _copy(telemetry, log, limit, figures)
        return figures | {"resets": telemetry.timeline.resets, "board": board}


def _copy(telemetry: Telemetry, log: LogWriter, limit: int | None, figures: dict[str, Any]) -> None:
    flushed, lost = time.monotonic(), figures["lost"]
    warned: set[str] = set()
    for batch in telemetry.batches():
        for item in batch:
            if isinstance(item, Sample):
                log.sample(
                    item.index, item.values, item.forecast, item.spread,
                    item.regime, item.regime_name, item.novelty,
                )  # fmt: skip
                figures["samples"] += 1
                if figures["samples"] == limit:
                    return
            elif isinstance(item, Gap):
                log.gap(item.index, item.count, item.reason)
                lost[item.reason] = lost.get(item.reason, 0) + item.count
            elif isinstance(item, Status):
                for part, text in complaints(item, telemetry.board["rate"]).items():
                    if part not in warned:
                        warned.add(part)
                        note(text)
            elif isinstance(item, Notice):
                note(item.text)
        if not batch or time.monotonic() - flushed > _FLUSH_SECONDS:
            log.flush()
            flushed = time.monotonic()


def describe_losses(lost: dict[str, int]) -> str:
    causes = ", ".join(f"{reason} {count:,}" for reason, count in lost.items())
    return f"{sum(lost.values()):,} lost ({causes})" if lost else "none lost"
