import os
import signal
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from modecast_host.wasm.interpreter import MicroPython

# Started in the background, we would pass an ignored Ctrl-C on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

# What the commands print must not depend on the shell that the tests were started from.
for name in ("COLUMNS", "FORCE_COLOR", "TTY_COMPATIBLE", "MODECAST_PORT"):
    os.environ.pop(name, None)
os.environ["PYTHONIOENCODING"] = "utf-8"

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture
def micropython():
    with closing(MicroPython()) as python:
        yield python
