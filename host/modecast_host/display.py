"""What the commands print: tables for people, JSON for programs."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table

_MAX_REGIME_LINES = 12
_MAIN_MODES = 3
# Of the strongest mode's amplitude.
_MAIN_SHARE = 0.25


def console(stderr: bool = False) -> Console:
    # No markup: names from a user's file stay text.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(text: str) -> None:
    console(stderr=True).print(text)


def print_json(figures: dict[str, Any]) -> None:
    print(json.dumps(figures, indent=2, allow_nan=False))


def table(first: str, *others: str) -> Table:
    result = Table(first, box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in others:
        result.add_column(heading, justify="right")
    return result


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. The bar shows only on a terminal."""
    stream = console(stderr=True)
    text = TextColumn("{task.description}", markup=False)
    columns = text, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=stream, transient=True, disable=not stream.is_terminal) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)


def duration(samples: int, rate: float | None) -> str:
    return f"{samples / rate:.3g} s" if rate and rate >= 1 else f"{samples} samples"


def show_summary(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    out, rate = console(), summary["rate"]
    timing = f"at {rate:.4g} Hz" if rate and rate >= 1 else "counted in samples"
    out.print(
        f"{summary['file']}: {summary['rows']:,} rows of {', '.join(summary['channels'])}, {timing}"
    )
    ahead = f"{duration(summary['horizon'], rate)} ahead"
    if summary["score"] is None:
        out.print(f"No score {ahead}: the recording is too short for that, or does not vary.")
    else:
        errors = table(f"forecast, {ahead}", "RMSE in standard deviations")
        mean = f"mean of the last {duration(summary['mean_window'], rate)}"
        for key, name in (
            ("modecast", "modecast"),
            ("hold", "hold the last sample"),
            ("mean", mean),
        ):
            errors.add_row(name, f"{summary['rmse'][key]:.3f}")
        out.print(errors)
        out.print(f"Score {summary['score']:.3f} (below 1 beats both naive forecasts)")
        out.print(f"The 90% interval covered {summary['coverage']:.1%} of the outcomes")
    _show_regimes(out, summary)


def _show_regimes(out: Console, summary: dict[str, Any]) -> None:
    # Days and months are better told in samples than in microhertz.
    rate = summary["rate"] or 1
    unit, per = ("Hz", 1) if summary["rate"] and rate >= 1 else ("cycles per sample", rate)
    regimes = table("regime", "share of rows", f"main frequencies, {unit}")
    largest = sorted(summary["regimes"], key=lambda regime: -regime["rows"])[:_MAX_REGIME_LINES]
    total = sum(regime["rows"] for regime in summary["regimes"])
    for regime in sorted(largest, key=lambda regime: regime["id"]):
        share = f"{regime['rows'] / total:.1%}"
        regimes.add_row(_title(regime), share, _main_frequencies(regime["modes"], per))
    if left_out := len(summary["regimes"]) - len(largest):
        regimes.caption = f"and {left_out} smaller ones, which --json lists"
    out.print(regimes)


def show_model(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
        return
    out, rate = console(), summary["rate"]
    out.print(
        f"A model of {summary['bytes']:,} bytes for {', '.join(summary['channels'])} "
        f"at {rate:.4g} Hz, {duration(summary['horizon'], rate)} ahead"
    )
    regimes = table("regime", "seen for, s", "main frequencies, Hz")
    for regime in summary["regimes"]:
        regimes.add_row(
            _title(regime), f"{regime['seconds']:.0f}", _main_frequencies(regime["modes"])
        )
    out.print(regimes)


def show_merge(summary: dict[str, Any], as_json: bool) -> None:
    show_model(summary, as_json)
    if not as_json:
        pooled = [regime for regime in summary["regimes"] if regime["teachers"] > 1]
        teachers = sum(regime["teachers"] for regime in pooled)
        console().print(
            f"{len(pooled)} regimes were learnt from {teachers} matching ones, "
            f"{len(summary['regimes']) - len(pooled)} had no match and were kept, "
            f"and {summary['left_out']} found no room in the bank."
        )


def _title(regime: dict[str, Any]) -> str:
    return f"{regime['id']} {regime['name']}".strip()


def _main_frequencies(modes: list[dict[str, float]], per: float = 1) -> str:
    waves = modes[:_MAIN_MODES]
    main = [mode for mode in waves if mode["amplitude"] >= _MAIN_SHARE * waves[0]["amplitude"]]
    return ", ".join(f"{mode['frequency'] / per:.3g}" for mode in main) or "none"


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
