"""Run the forecaster and the baselines through the same trial, in turns, on one runtime."""

import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from .output.display import console, print_json, table
from .portable.trial import CONTENDERS, Trial
from .settings import checked_plan
from .wasm.interpreter import MicroPython

# A whole round of the forecaster's chores, so that each batch holds its worst sample.
_BATCH = 48
_WARM_UP_BATCHES = 4

Call = Callable[..., Any]


def run_benchmark(runtime: str, settings: dict[str, Any], samples: int) -> dict[str, Any]:
    """The figures, as `--json` prints them."""
    # In turns, so that a change in the machine's speed falls on all alike.
    return _measure(runtime, _trials(runtime, settings), [list(CONTENDERS)], settings, samples)


def run_on_board(port: str, settings: dict[str, Any], samples: int) -> dict[str, Any]:
    """One contender at a time: a board's speed is steady, and its heap may not hold them all."""
    groups = [[name] for name in CONTENDERS]
    return _measure(port, _board_trials(port, settings), groups, settings, samples)


def _measure(
    runtime: str,
    trials: AbstractContextManager[Call],
    groups: list[list[str]],
    settings: dict[str, Any],
    samples: int,
) -> dict[str, Any]:
    checked_plan(settings)
    batches = samples // _BATCH
    live, garbage = {}, {}
    times: dict[str, list[list[float]]] = {name: [] for name in CONTENDERS}
    with trials as call:
        for group in groups:
            with _tracing():
                for name in group:
                    live[name], garbage[name] = _weigh(call, name)
            for _ in range(batches):
                for name in group:
                    times[name].append(call(name, "time", _BATCH))
            for name in group:
                call(name, "release")
    return {
        "runtime": runtime,
        **settings,
        "samples": batches * _BATCH,
        "us_per_sample": {
            name: sum(total for total, _ in runs) / (batches * _BATCH)
            for name, runs in times.items()
        },
        "worst_us": {name: max(worst for _, worst in runs) for name, runs in times.items()},
        "live_bytes": live,
        "garbage_bytes_per_sample": garbage,
    }


def _weigh(call: Call, name: str) -> tuple[int, int | None]:
    """Build a contender and warm it up. Returns its live bytes, and its garbage per sample."""
    call(name, "collect")
    before = call(name, "allocated")
    call(name, "build")
    for _ in range(_WARM_UP_BATCHES):
        call(name, "time", _BATCH)
    garbage = call(name, "garbage", _BATCH) // _BATCH
    call(name, "collect")
    # Every contender allocates, so 0 means that this runtime cannot tell.
    return call(name, "allocated") - before, garbage or None


@contextmanager
def _tracing() -> Iterator[None]:
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


@contextmanager
def _trials(runtime: str, settings: dict[str, Any]) -> Iterator[Call]:
    """Yields a function that calls a method of the named contender's trial."""
    if runtime == "numpy":
        trials = {name: Trial(name, settings) for name in CONTENDERS}
        yield lambda name, method, *args: getattr(trials[name], method)(*args)
        return
    with closing(MicroPython()) as python:
        yield _remote_trials(python, settings)


@contextmanager
def _board_trials(port: str, settings: dict[str, Any]) -> Iterator[Call]:
    from .device.workbench import workbench

    with workbench(port) as repl:
        yield _remote_trials(repl, settings)


def _remote_trials(python: Any, settings: dict[str, Any]) -> Call:
    python.run(
        "from portable.trial import CONTENDERS, Trial\n"
        f"trials = {{name: Trial(name, {settings!r}) for name in CONTENDERS}}"
    )
    return lambda name, method, *args: python.evaluate(f"trials[{name!r}].{method}(*{args!r})")


def show_benchmark(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(figures)
        return
    out = console()
    out.print(
        f"{figures['runtime']}: {figures['channels']} channels at {figures['rate']:g} Hz, "
        f"{figures['horizon']} samples ahead, {figures['samples']:,} samples"
    )
    costs = table("", "mean µs", "× modecast", "worst µs", "live bytes", "garbage bytes/sample")
    for name, mean in figures["us_per_sample"].items():
        garbage = figures["garbage_bytes_per_sample"][name]
        costs.add_row(
            name,
            f"{mean:,.1f}",
            f"{mean / figures['us_per_sample']['modecast']:.2f}",
            f"{figures['worst_us'][name]:,.0f}",
            f"{figures['live_bytes'][name]:,}",
            f"{garbage:,}" if garbage else "not measurable",
        )
    out.print(costs)
