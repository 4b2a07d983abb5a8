import signal
from contextlib import closing

import pytest
from hypothesis import settings

from modecast_host.wasm.interpreter import MicroPython

# Started in the background, we would pass an ignored Ctrl-C on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def micropython():
    with closing(MicroPython()) as python:
        yield python
