"""`asyncio.run`. The WebAssembly build's asyncio leaves the waiting to JavaScript's timers."""

import asyncio

from .calls import pause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_asyncio: "Any" = asyncio
_core = _asyncio.core


def run(awaitable: "Any" = None) -> "Any":
    """Until `awaitable` is done, or no task can run."""
    outcome: list[tuple[Any, BaseException | None]] = []

    async def watch() -> None:
        try:
            outcome.append((await awaitable, None))
        except (Exception, asyncio.CancelledError) as error:
            outcome.append((None, error))
        raise _Finished

    if awaitable is not None:
        _core.create_task(watch())
    try:
        while task := _core._task_queue.peek():
            pause(_core.ticks_diff(task.ph_key, _core.ticks()), False)
            _core._run_iter()
    except _Finished:
        result, error = outcome[0]
        if error:
            raise error from None
        return result
    finally:
        _core.cur_task = _core._top_level_task


class _Finished(BaseException):
    """Passes through the scheduler, which would go on with the other tasks."""


def install() -> None:
    _core._schedule_run_iter = lambda delay: None
    _asyncio.run = _core.run = run
    _core.Loop.run_until_complete = _core.Loop.run_forever = run
