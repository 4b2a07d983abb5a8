"""Where work is done: in this process, in several, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .errors import MissingExtraError, ModecastError

_CONNECT_SECONDS = 15
_WORKER_SECONDS = 30
# The most that Windows can wait on.
_MAX_PROCESSES = 61

LOST = BrokenExecutor, CancelledError
LOST_MESSAGE = "a worker or its scheduler was lost; if memory ran out, lower --jobs or --rows"


class _InThisProcess(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class _InProcesses(Executor):
    """A process pool that starts afresh if a worker is killed, so that later runs go on."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = self._start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        try:
            return self._pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            self._pool = self._start()
            return self._pool.submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)

    def _start(self) -> ProcessPoolExecutor:
        # Not forked: the progress bar has a thread.
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._count, context, _end_with_parent)


def _end_with_parent() -> None:
    """On Ctrl-C without a traceback; and if the parent is killed, as an orphan would never end."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class Workers:
    """An executor, and how many runs it performs at a time."""

    executor: Executor
    count: int


THIS_PROCESS = Workers(_InThisProcess(), 1)


@contextmanager
def start_workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` processes, by default one per core; or the workers of a Dask scheduler."""
    jobs = min(jobs or _usable_cores(), _MAX_PROCESSES)
    try:
        if scheduler is not None:
            with _cluster(scheduler) as workers:
                yield workers
        elif jobs == 1:
            yield THIS_PROCESS
        else:
            with _InProcesses(jobs) as processes:
                yield Workers(processes, jobs)
    except LOST as error:
        raise ModecastError(LOST_MESSAGE) from error


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise MissingExtraError("Dask", "cluster") from error
    if not address.strip():
        raise ModecastError("--scheduler is empty; give an address such as tcp://127.0.0.1:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ModecastError(f"no Dask scheduler answers at {address}: {error}") from error
    # The samples travel with each run, so that the workers need no shared folder.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise ModecastError(f"the Dask scheduler at {address} has no workers") from error
        yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
