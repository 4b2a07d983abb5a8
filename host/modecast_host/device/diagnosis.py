"""Find what keeps a board from working, and say how to put it right."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import modecast
from modecast import wire

from ..errors import ModecastError
from .client import Client, NotRunningError
from .install import describe_board
from .interpreter import Interpreter
from .messages import Status, interpret, printable
from .ports import Port, PortError
from .repl import BoardError, Repl, open_repl

_WAIT_SECONDS = 5
# The share of its time that a board can give, and still empty its FIFO after a collection.
_SAFE_LOAD = 0.9


@dataclass
class Finding:
    check: str
    ok: bool
    detail: str


def diagnose(name: str | None) -> Iterator[Finding]:
    """Firmware that answers is left running. Otherwise the board is stopped, and then rebooted."""
    try:
        port = Port(name)
        try:
            with Client(port, start=False, patience=_WAIT_SECONDS) as client:
                yield Finding("port", True, port.name)
                yield from _examine_running(client)
        except NotRunningError:
            with open_repl(port) as repl:
                findings = list(_examine_stopped(repl))
                repl.leave(reboot=True)
            yield from findings
    except PortError as error:
        yield Finding("port", False, str(error))
    except ModecastError as error:
        yield Finding("board", False, str(error))


def load_of(status: Status, rate: float) -> float:
    return status.us_per_sample * rate / 1e6


def complaints(status: Status, rate: float) -> dict[str, str]:
    """What is wrong with running firmware, by the part at fault."""
    found = {}
    if status.stuck:
        found["sensor"] = "the sensor is stuck on one value: power it off and on, or replace it"
    elif not status.us_per_sample and rate >= 2:
        found["sensor"] = "the sensor gives no samples: check its power and wiring"
    if load_of(status, rate) > _SAFE_LOAD:
        holds = int(_SAFE_LOAD * 1e6 / status.us_per_sample)
        found["load"] = f"the board cannot keep up with {rate:g} Hz: flash with --rate {holds}"
    return found


def _examine_running(client: Client) -> Iterator[Finding]:
    board = client.describe()
    yield Finding("interpreter", True, f"MicroPython {board['micropython']}, ulab {board['ulab']}")
    is_current = board["modecast"] == modecast.__version__
    advice = "" if is_current else f", not {modecast.__version__}: run `modecast flash`"
    yield Finding("firmware", is_current, f"running version {board['modecast']}{advice}")
    if board.get("refusal"):
        advice = "`modecast provision` another, or `modecast flash` with settings that fit it"
        yield Finding("model", False, f"{printable(board['refusal'])}; {advice}")
    status = _await_status(client, board)
    found = complaints(status, board["rate"])
    yield Finding("sensor", "sensor" not in found, found.get("sensor", describe_board(board)))
    load = (
        f"{load_of(status, board['rate']):.0%}; since boot, {status.lost:,} samples lost in "
        f"{status.overflows:,} overflows and {status.i2c_errors:,} I2C errors"
    )
    yield Finding("load", "load" not in found, found.get("load", load))


def _await_status(client: Client, board: dict[str, Any]) -> Status:
    client.listen(wire.EVENTS)
    deadline = time.monotonic() + 2 * _WAIT_SECONDS
    while time.monotonic() < deadline:
        for frame in client.receive():
            if isinstance(status := interpret(frame, 0, len(board["channels"])), Status):
                return status
    raise ModecastError("the firmware answers, but sends no status: reset the board")


def _examine_stopped(repl: Repl) -> Iterator[Finding]:
    interpreter = Interpreter.probe(repl)
    if problem := interpreter.problem():
        yield Finding("interpreter", False, problem)
        return
    versions = f"MicroPython {interpreter.release}, ulab {interpreter.ulab}"
    yield Finding("interpreter", True, f"{versions}, {interpreter.free:,} bytes free")
    try:
        printed = repl.run("from modecast_device.app import App\nApp(watchdog=False)")
    except BoardError as error:
        kind, _, reason = str(error).partition(": ")
        if kind == "StartupError":
            yield Finding("start-up", False, reason)
        elif kind == "MemoryError":
            yield Finding("memory", False, "too little memory: `modecast flash` sizes to the heap")
        else:
            yield Finding("firmware", False, f"not installed whole ({error}): run `modecast flash`")
        return
    yield Finding("start-up", True, " ".join(printed.split()) or "the sensor answers")
    if b"modecast_device" in (repl.read("main.py") or b""):
        yield Finding("firmware", True, "it was not running, and the board has been rebooted")
    else:
        advice = "run `modecast flash --replace-main`, which keeps a copy of yours"
        yield Finding("firmware", False, f"main.py does not start it: {advice}")
