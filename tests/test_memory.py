import gc
import re

import numpy as np
import pytest

from modecast import Forecaster
from support import exercises, replay, scores


def live_bytes(python):
    python.run("gc.collect()")
    return python.evaluate("gc.mem_alloc()")


def arrays_in(root):
    seen, queue = set(), [root]
    while queue:
        item = queue.pop()
        if isinstance(item, np.ndarray):
            yield item
        elif id(item) not in seen and not callable(item):
            seen.add(id(item))
            queue += gc.get_referents(item)


@pytest.mark.parametrize(
    ("channels", "horizon", "rate", "memory"),
    [(6, 25, 50, 60_000), (6, 25, 50, 90_000), (1, 1, 1, 40_000), (12, 500, 1000, 150_000)],
)
def test_the_state_fits_its_budget_and_stays_that_size(
    channels, horizon, rate, memory, micropython
):
    settings = {"channels": channels, "horizon": horizon, "rate": rate, "memory": memory}
    micropython.run(
        f"import gc\nfrom portable.trial import Trial\nt = Trial('modecast', {settings})"
    )
    before = live_bytes(micropython)
    micropython.run("t.build()")
    sizes = []
    for _ in range(6):
        for _ in range(10):
            micropython.run("t.time(200)")
        sizes.append(live_bytes(micropython) - before)
    assert 0.7 * memory < max(sizes) <= memory
    assert max(sizes) - min(sizes) <= 256


def test_too_little_memory_says_what_is_needed():
    with pytest.raises(ValueError, match="need") as refusal:
        Forecaster(6, 25, 50, memory=5000)
    needed = int(re.findall(r"\d+", str(refusal.value))[-1])
    with pytest.raises(ValueError, match="memory"):
        Forecaster(6, 25, 50, memory=needed - 1)
    values = exercises(0, 4000)
    assert scores(values, replay(values, memory=needed)).score < 0.8


def test_the_state_is_32_bit_and_results_are_the_callers_own():
    forecaster = Forecaster(6, 25, 50)
    kept = [(forecaster.update(sample), forecaster.spread) for sample in exercises(0, 500)]
    state = list(arrays_in(forecaster))
    assert {array.dtype for array in state if array.dtype.kind != "i"} == {np.dtype(np.float32)}
    assert not any(np.shares_memory(result, array) for result in kept[-1] for array in state)
