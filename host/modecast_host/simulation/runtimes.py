"""Run a portable replay under numpy or under MicroPython, behind one interface."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from ..portable.replay import Replay
from ..settings import checked_plan
from ..wasm.interpreter import MicroPython

# Garbage piles up for the length of a call into WebAssembly.
_ROWS_PER_CALL = 100


class _MicroPythonReplay:
    def __init__(self, python: MicroPython, settings: dict[str, Any]) -> None:
        self._python = python
        if settings.get("memory"):
            settings = settings | {"memory": _at_64_bits(settings)}
        python.run(
            "from ulab import numpy as np\n"
            "from portable.replay import Replay\n"
            f"replay = Replay({settings!r})"
        )

    def run(self, samples: np.ndarray) -> np.ndarray:
        starts = range(0, len(samples), _ROWS_PER_CALL)
        return np.concatenate([self._run(samples[i : i + _ROWS_PER_CALL]) for i in starts])

    def regimes(self) -> list[list[Any]]:
        return self._python.evaluate("replay.regimes()")

    def _run(self, samples: np.ndarray) -> np.ndarray:
        code = (
            "with open('/in', 'rb') as source, open('/out', 'wb') as sink:\n"
            f"    sink.write(replay.run(np.frombuffer(source.read()).reshape({samples.shape})))"
        )
        data = self._python.run_and_read(code, {"/in": samples.astype("<f8").tobytes()}, "/out")
        return np.frombuffer(data, "<f8").reshape(len(samples), -1)


def _at_64_bits(settings: dict[str, Any]) -> int:
    """WebAssembly's floats are twice a board's: this budget gives it the board's sizes."""
    return checked_plan(settings).bytes_with(float_bytes=8)


@contextmanager
def replay_on(runtime: str, settings: dict[str, Any]) -> Iterator[Replay | _MicroPythonReplay]:
    if runtime == "numpy":
        yield Replay(settings)
    else:
        with closing(MicroPython()) as python:
            yield _MicroPythonReplay(python, settings)
