"""Put the firmware on a board, configure it, and see it run."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

import modecast
import modecast_device
from modecast.plan import Plan
from modecast_device import config

from ..errors import ModecastError
from ..horizon import Horizon
from ..settings import checked_plan
from .client import PATIENCE_SECONDS, Client
from .interpreter import Interpreter, compile_ahead
from .messages import printable
from .ports import Port, PortError
from .repl import BoardError, Repl, open_repl
from .rom import Rom

MAIN = b"from modecast_device import main\n\nmain()\n"
# Garbage takes 25 kB, and loading a model 11 kB for a moment.
_GARBAGE_WANTED = 36_000
# With less, the free heap is too broken up for the largest temporary array.
_GARBAGE_NEEDED = 22_000
_DEFAULT_HORIZON = Horizon(0.5, True)
# Leaves on the heap what the running firmware does, but for the forecaster.
_TRY_SENSOR = """
from modecast_device import app, service, slots, startup, unload
_source = startup.open_source(startup.config.complete(json.loads({settings!r})))
del service, slots, startup
unload('modecast_device.startup', 'modecast_device.config', 'modecast_device.service',
    'modecast_device.slots', 'modecast.model')
gc.collect()
"""


def flash(
    port: Port,
    changes: dict[str, Any],
    horizon: Horizon | None,
    replace_main: bool,
    precompile: bool,
    to_rom: bool | None,
    progress: Callable[[float], None],
) -> dict[str, Any]:
    """`changes` are to the board's configuration. Returns the figures that `--json` prints."""
    notes: list[str] = []
    if precompile:
        compile_ahead(modecast, modecast_device)
    with open_repl(port) as repl:
        interpreter = Interpreter.probe(repl)
        if problem := interpreter.problem():
            raise ModecastError(problem)
        stored = _stored_settings(repl, notes)
        if horizon is None:
            horizon = _DEFAULT_HORIZON
            if stored:
                horizon = Horizon(stored["horizon"], False)
            if stored and changes.get("rate", stored["rate"]) != stored["rate"]:
                horizon = Horizon(stored["horizon"] / stored["rate"], True)
        try:
            settings = config.complete((stored or {}) | changes)
        except ValueError as error:
            raise ModecastError(str(error)) from error
        _plan(settings, horizon, settings["channels"], settings["rate"])

        code = _install_code(repl, interpreter, precompile, to_rom, progress, notes)
        runs_at_boot = _install_main(repl, replace_main, notes)
        notes += [
            f"the board's folder {name} is imported in place of {interpreter.lib}/{name}: remove it"
            for name in ("modecast", "modecast_device")
            if repl.exists(name)
        ]
        try:
            plan = _fit_to_board(repl, settings, horizon, interpreter.float_bytes, notes)
        except ModecastError:
            # A configuration that worked is worth more than one that does not.
            if not stored:
                _write_settings(repl, settings)
            raise
        _write_settings(repl, settings)
        repl.leave(reboot=runs_at_boot)
    return {
        "port": port.name,
        **code,
        "regimes": plan.regimes,
        "settings": settings,
        "board": _confirm(port, notes),
        "notes": notes,
    }


def _install_code(
    repl: Repl,
    interpreter: Interpreter,
    precompile: bool,
    to_rom: bool | None,
    progress: Callable[[float], None],
    notes: list[str],
) -> dict[str, Any]:
    """Leaves one copy: ROMFS is imported in place of lib/, and source in place of bytecode."""
    rom, lib = Rom.probe(repl), interpreter.lib
    files = interpreter.files(modecast, "", precompile)
    files |= interpreter.files(modecast_device, "", precompile)
    is_compiled = all(path.endswith(".mpy") for path in files)
    is_ours = rom.holds_firmware and not rom.problem()
    if to_rom is None:
        to_rom = is_ours and is_compiled
    stale = [lib + path.removesuffix("mpy") + "py" for path in files if path.endswith(".mpy")]
    if to_rom:
        if not is_compiled:
            raise ModecastError("--rom needs bytecode: source would be compiled into the heap")
        copied = len(files) * rom.write(repl, files)
        stale += [lib + path for path in files]
    else:
        copied = repl.put({lib + path: data for path, data in files.items()}, progress)
        if is_ours:
            rom.write(repl, {})
        elif rom.holds_firmware:
            notes.append(f"the modecast in your own ROMFS image is imported in place of {lib}'s")
    repl.remove_with_folders(stale, f"{lib}/")
    return {"files": len(files), "copied": copied, "precompiled": is_compiled, "rom": to_rom}


def _stored_settings(repl: Repl, notes: list[str]) -> dict[str, Any] | None:
    data = repl.read(config.PATH)
    try:
        return None if data is None else config.parse(data)
    except ValueError as error:
        reason = printable(str(error).partition(";")[0])
        notes.append(f"the old settings are now {_set_aside(repl, config.PATH)}: {reason}")
        return None


def _write_settings(repl: Repl, settings: dict[str, Any]) -> None:
    repl.put({config.PATH: json.dumps({"version": config.VERSION} | settings).encode()})


def _set_aside(repl: Repl, path: str) -> str:
    name = next(name for n in count(1) if not repl.exists(name := f"{path}.{n}.bak"))
    repl.run(f"os.rename({path!r}, {name!r})")
    return name


def _install_main(repl: Repl, replace: bool, notes: list[str]) -> bool:
    """True if main.py starts the firmware."""
    present = repl.read("main.py")
    # A checkout on Windows may have changed the line ends of ours.
    if present is not None and present.splitlines() != MAIN.splitlines():
        if not replace:
            uses_firmware = b"modecast_device" in present
            advice = ", so modecast will not start at boot; --replace-main sets yours aside"
            notes.append("your own main.py is kept" + ("" if uses_firmware else advice))
            return uses_firmware
        notes.append(f"your own main.py is now {_set_aside(repl, 'main.py')}")
    repl.put({"main.py": MAIN})
    return True


def _plan(settings: dict[str, Any], horizon: Horizon, channels: int, rate: float) -> Plan:
    settings["horizon"] = horizon.samples(rate)
    shape = {"channels": channels, "horizon": settings["horizon"], "rate": rate}
    try:
        return checked_plan(shape | settings["forecaster"])
    except (TypeError, OverflowError) as error:
        raise ModecastError(
            f"bad forecaster settings in {config.PATH} ({printable(str(error))}): "
            "--settings replaces them"
        ) from error


def _fit_to_board(
    repl: Repl, settings: dict[str, Any], horizon: Horizon, float_bytes: int, notes: list[str]
) -> Plan:
    """Set the rate and horizon from the sensor's true rate, and the memory from the free heap."""
    repl.reset()
    try:
        repl.run(_TRY_SENSOR.format(settings=json.dumps(settings)))
    except BoardError as error:
        reason = str(error).removeprefix("StartupError: ")
        raise ModecastError(f"the firmware is installed, but cannot start: {reason}") from error
    free, channels, rate = repl.evaluate("[gc.mem_free(), len(_source.channels), _source.rate]")
    settings["rate"] = rate
    wanted = _plan(settings, horizon, channels, rate)
    plan = size_to_heap(wanted, settings["forecaster"], free, float_bytes)
    if plan is not wanted:
        notes.append(
            f"{free:,} bytes of heap are free, so the forecaster is cut to {plan.regimes} "
            f"regimes; `simulate --memory {plan.state_bytes}` matches it"
        )
    is_default = plan is wanted and not settings["forecaster"].get("memory")
    settings["memory"] = None if is_default else plan.bytes_with(float_bytes)
    return plan


def size_to_heap(plan: Plan, options: dict[str, Any], free: int, float_bytes: int) -> Plan:
    """The plan if it leaves room for garbage, or else the largest smaller one that does."""
    shape = dict(options)
    shape |= {"channels": plan.channels, "horizon": plan.horizon, "rate": plan.rate}
    with suppress(ValueError):  # there is none smaller
        while plan.bytes_with(float_bytes) + _GARBAGE_WANTED > free:
            shape["memory"] = plan.state_bytes - 1
            plan = Plan(**shape)
    needed = plan.bytes_with(float_bytes) + _GARBAGE_NEEDED
    if needed > free:
        raise ModecastError(
            f"too little memory: the firmware leaves {free:,} bytes of heap, and the forecaster "
            f"needs {needed:,}; try --channels 3, --rom, or a board with more RAM"
        )
    return plan


def _confirm(port: Port, notes: list[str]) -> dict[str, Any]:
    # After a hard reset, the port takes a moment to return.
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with Client(port) as client:
                board = client.describe()
                notes += client.notices
                return board
        except PortError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def describe_board(board: dict[str, Any]) -> str:
    model = "no model" if board["model"] is None else f"model {board['model']:08x}"
    return (
        f"{board['sensor']}, {len(board['channels'])} channels at {board['rate']:g} Hz, "
        f"{board['horizon']} samples ahead, {model}"
    )
