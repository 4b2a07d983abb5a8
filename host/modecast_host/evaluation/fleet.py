"""Assess many files, so that a bad one costs only its own result."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from ..errors import ModecastError
from ..workers import LOST, LOST_MESSAGE, Workers
from .assessment import Assessment, Request
from .contenders import check_baselines
from .series import Series

# Reading stays this far ahead of the workers, so that memory does not grow with the fleet.
_QUEUED_PER_WORKER = 3


def assess_files(
    paths: Sequence[Path],
    read: Callable[[Path], Series],
    request: Request,
    workers: Workers,
    advance: Callable[[float], None] = lambda share: None,
) -> dict[str, Any]:
    """The figures, as `evaluate --json` prints them."""
    check_baselines(request.baselines)
    running: dict[Path, Assessment] = {}
    figures: dict[Path, dict[str, Any]] = {}
    failures: dict[Path, str] = {}

    def collect(until_pending: int) -> None:
        while True:
            for path in [p for p, its in running.items() if all(f.done() for f in its.futures)]:
                with _noting_failure(path, failures):
                    figures[path] = running.pop(path).figures()
            done = [[future.done() for future in its.futures] for its in running.values()]
            under_way = sum(sum(flags) / len(flags) for flags in done)
            advance((len(figures) + len(failures) + under_way) / len(paths))
            pending = [f for its in running.values() for f in its.futures if not f.done()]
            if not running or 0 < len(pending) <= until_pending:
                return
            wait(pending, return_when=FIRST_COMPLETED)

    # Largest first, so that no long file is left to run alone at the end.
    for path in sorted(paths, key=_size, reverse=True):
        with _noting_failure(path, failures):
            running[path] = Assessment(read(path), request, workers)
        collect(until_pending=_QUEUED_PER_WORKER * workers.count)
    collect(until_pending=0)

    files = [figures[path] for path in paths if path in figures]
    return {
        **request.setup.summary(),
        "files": files,
        "summary": _summary(files),
        "failures": [{"file": str(p), "error": failures[p]} for p in paths if p in failures],
    }


def scores_above(limit: float, evaluation: dict[str, Any]) -> list[str]:
    """A line for each file and horizon whose score is not within the limit."""
    return [
        f"{file['file']}: its score at {each['asked']} is {each['score']:.4f}, above {limit:g}"
        for file in evaluation["files"]
        for each in file["horizons"]
        if not each["score"] <= limit
    ]


def _size(path: Path) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


@contextmanager
def _noting_failure(path: Path, failures: dict[Path, str]) -> Iterator[None]:
    try:
        yield
    except ModecastError as error:
        failures[path] = str(error)
    except LOST:
        failures[path] = f"{path}: {LOST_MESSAGE}"
    except OSError as error:
        failures[path] = f"{path}: {error.strerror or error}"
    except Exception as error:  # Even a fault of our own must not lose the other files.
        failures[path] = f"{path}: {type(error).__name__}: {error}"


def _summary(files: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each horizon asked for, over the files."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for file in files:
        for figures in file["horizons"]:
            groups.setdefault(figures["asked"], []).append(figures)
    return [
        {
            "asked": asked,
            "files": len(group),
            "score": _mean_score(group),
            "worst_score": max(figures["score"] for figures in group),
            "baselines": {
                name: _mean_score([figures["baselines"][name] for figures in group])
                for name in group[0]["baselines"]
            },
        }
        for asked, group in groups.items()
    ]


def _mean_score(methods: list[dict[str, Any]]) -> float:
    scores = [method["score"] for method in methods]
    return geometric_mean(scores) if all(scores) else 0.0
