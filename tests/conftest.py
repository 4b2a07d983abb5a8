from contextlib import closing

import pytest
from hypothesis import settings

from modecast_host.wasm.interpreter import MicroPython

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def micropython():
    with closing(MicroPython()) as python:
        yield python
