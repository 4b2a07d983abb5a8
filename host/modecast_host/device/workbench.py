"""Lend a board the core and the portable code, and leave its own files as they were."""

from collections.abc import Iterator
from contextlib import contextmanager

import modecast

from .. import portable
from ..errors import ModecastError
from .interpreter import Interpreter
from .ports import Port
from .repl import BoardError, Repl, open_repl

_FOLDER = "modecast.bench"


@contextmanager
def workbench(name: str) -> Iterator[Repl]:
    with open_repl(Port(name)) as repl:
        interpreter = Interpreter.probe(repl)
        if problem := interpreter.problem():
            raise ModecastError(problem)
        if repl.has_watchdog:
            raise ModecastError("the watchdog would fire: run `modecast flash --no-watchdog` first")
        files = interpreter.files(modecast, _FOLDER) | interpreter.files(portable, _FOLDER)
        try:
            repl.put(files)
            repl.run(f"sys.path.insert(0, {_FOLDER!r})")
            # A batch of the slowest baseline takes minutes without a floating-point unit.
            repl.patience = 600
            yield repl
        except BoardError as error:
            raise ModecastError(f"the board could not run the trial: {error}") from error
        finally:
            repl.reset()
            repl.remove_with_folders(list(files), "")
        repl.leave(reboot=True)
