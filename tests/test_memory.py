import gc
import io
import re

import numpy as np
import pytest

from modecast import Forecaster, model
from modecast.plan import Plan
from modecast_host.models.files import ModelFile
from support import CHANNELS, exercises, replay, scores, waves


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


@pytest.mark.parametrize(
    ("horizon", "rate"), [(5, 50), (25, 50), (100, 100), (200, 400), (150, 50), (6, 1)]
)
def test_three_channels_fit_in_16_kilobytes(horizon, rate):
    forecaster = Forecaster(3, horizon, rate, memory=16_000)
    for sample in waves([rate / 20], 1000 / rate, rate):
        ahead = forecaster.update(sample)
    assert np.array_equal(forecaster.path()[-1], ahead)
    assert forecaster.modes()[0].frequency == pytest.approx(rate / 20, rel=0.02)


@pytest.mark.parametrize("rate", [1, 25, 50, 104, 416])
def test_16_kilobytes_serve_any_horizon(rate):
    assert all(Plan(3, horizon, rate, 16_000).state_bytes <= 16_000 for horizon in range(1, 500))


def test_a_lean_forecaster_and_a_full_one_open_each_others_models():
    values = waves([2], 30)
    for memories in ((16_000, None), (None, 16_000)):
        teacher, pupil = (Forecaster(3, 25, 50, memory) for memory in memories)
        for sample in values:
            teacher.update(sample)
        stored = ModelFile.of(teacher, CHANNELS[:3])
        model.load(pupil, io.BytesIO(stored.data), CHANNELS[:3])
        for sample in values[:300]:
            pupil.update(sample)
        assert pupil.regimes == teacher.regimes and pupil.novelty < 0.5
        assert pupil.modes()[0].frequency == pytest.approx(2, rel=0.02)


def test_a_lean_forecaster_runs_and_saves_under_micropython(micropython):
    micropython.run(
        "import io, math\nfrom modecast import Forecaster, model\n"
        "f, file = Forecaster(3, 25, 50, 25_000), io.BytesIO()\n"
        "def feed():\n"
        "    for step in range(500): f.update([math.sin(step * 0.31416 + c) for c in range(3)])"
    )
    micropython.run("feed()")
    micropython.run("model.save(f, file, 'xyz'); file.seek(0); model.load(f, file, 'xyz')")
    micropython.run("feed()")
    assert micropython.evaluate("[f.plan.is_lean, f.regimes]") == [True, [0]]
    assert micropython.evaluate("f.modes()[0].frequency") == pytest.approx(2.5, rel=0.02)


def test_the_state_is_32_bit_and_results_are_the_callers_own():
    forecaster = Forecaster(6, 25, 50)
    kept = [(forecaster.update(sample), forecaster.spread) for sample in exercises(0, 500)]
    state = list(arrays_in(forecaster))
    assert {array.dtype for array in state if array.dtype.kind != "i"} == {np.dtype(np.float32)}
    assert not any(np.shares_memory(result, array) for result in kept[-1] for array in state)
