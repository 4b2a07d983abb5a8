"""Whatever a sensor sends, the output stays finite and accuracy comes back."""

import ast
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast import Forecaster
from support import exercises, replay, rmse, scores, waves

RUNTIMES = ("numpy", "micropython")


def assert_sane(said):
    assert np.isfinite(said.forecast).all()
    assert np.isfinite(said.spread).all() and (said.spread >= 0).all()
    assert ((said.novelty >= 0) & (said.novelty <= 1)).all()


@given(cut=st.integers(1, 599), future=st.sampled_from([0.0, 1e6, np.nan]))
def test_future_rows_change_no_earlier_forecast(cut, future):
    values = exercises(0, 600)
    before = replay(values)
    values[cut:] = future
    after = replay(values)
    for part in ("forecast", "spread", "regime", "novelty"):
        assert np.array_equal(getattr(before, part)[:cut], getattr(after, part)[:cut])


@pytest.mark.parametrize("channels", [[0], [4], slice(None)], ids=str)
@pytest.mark.parametrize(("factor", "offset"), [(1e-4, 0), (1e4, 0), (1, 1000), (1e4, -1000)])
def test_units_and_offsets_do_not_matter(channels, factor, offset):
    values = exercises(0, 7000)
    plain = replay(values)
    expected = scores(values, plain).score
    values[:, channels] *= factor
    values[:, channels] += offset * values[:, channels].std(axis=0)
    said = replay(values)
    assert scores(values, said).score == pytest.approx(expected, rel=0.02)
    assert np.mean(said.regime == plain.regime) >= 0.98


FAULTS = {
    "spike of 1e30": (1, slice(0, 1), 1e30),
    "spike of 1e300": (1, slice(None), -1e300),
    "spike of 1e6": (1, slice(None), 1e6),
    "burst of 1e11 in one channel": (20, slice(1, 2), 1e11),
    "infinities": (5, slice(None), np.inf),
    "short gap": (10, slice(None), np.nan),
    "long gap": (400, slice(None), np.nan),
    "long gap in one channel": (400, slice(2, 3), np.nan),
    "stuck": (400, slice(None), 3.0),
}


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("fault", FAULTS)
def test_accuracy_is_back_within_ten_seconds(fault, runtime):
    rows, channels, value = FAULTS[fault]
    clean = exercises(3700, 6100)
    faulty = clean.copy()
    faulty[1000 - rows : 1000, channels] = value
    said = replay(faulty, runtime=runtime)
    assert_sane(said)
    assert rmse(clean, said, 1525, 2025) <= 1.15 * rmse(clean, replay(clean), 1525, 2025)
    assert np.median(said.spread[1500:]) <= 1.5 * np.median(replay(clean).spread[1500:])


def test_a_lasting_burst_is_forgotten_once_it_has_left_the_ring():
    clean = exercises(3700, 6100)
    faulty = clean.copy()
    faulty[500:520] = 1e5
    assert rmse(clean, replay(faulty), 1525) <= 1.15 * rmse(clean, replay(clean), 1525)


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("value", [0.0, 9.81, np.nan])
def test_a_dead_channel_spoils_no_other(value, runtime):
    live = exercises(0, 4000)[:, :5]
    said = replay(np.column_stack([live, np.full(len(live), value)]), runtime=runtime)
    assert_sane(said)
    assert said.forecast[:, 5] == pytest.approx(np.nan_to_num(value), abs=1e-5)
    said.forecast = said.forecast[:, :5]
    alone = replay(live)
    assert rmse(live, said, 200) <= 1.03 * rmse(live, alone, 200)
    assert len(set(said.regime)) == len(set(alone.regime))


@pytest.mark.parametrize("rate", [1 / 3600, 1, 25, 50, 400])
@pytest.mark.parametrize("phase", [0, 1, np.pi / 2])
def test_the_start_of_a_clean_signal_is_no_glitch(rate, phase):
    forecaster = Forecaster(1, 5, rate)
    for step in range(200):
        forecaster.update([np.sin(phase + step * np.pi / 12)])
        assert not forecaster.parts.bridge.missing


def test_a_clipped_sensor_is_still_forecast():
    values = np.clip(waves([1.1, 2.7], 40), -0.5, 0.5)
    said = replay(values)
    assert_sane(said)
    assert scores(values, said).score < 0.6


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_motion_after_an_hour_of_rest(noise):
    motion = exercises(3700, 5000)
    rest = motion[0] + noise * np.random.default_rng(0).normal(size=(180_000, 6))
    said = replay(np.concatenate([rest, motion]))
    assert_sane(said)
    assert said.regime[-1] != said.regime[len(rest) - 1]
    said.forecast = said.forecast[len(rest) :]
    assert rmse(motion, said, 525) <= 1.15 * rmse(motion, replay(motion), 525)


def test_scattered_missing_values_cost_little():
    clean = exercises(0, 6000)
    holed = np.where(np.random.default_rng(0).random(clean.shape) < 0.05, np.nan, clean)
    assert rmse(clean, replay(holed), 200) <= 1.05 * rmse(clean, replay(clean), 200)


def test_a_gap_teaches_nothing_and_widens_the_interval():
    forecaster = Forecaster(3, 25, 50)
    for sample in waves([1.3, 3.1], 30):
        forecaster.update(sample)
    spread, regime = forecaster.spread, forecaster.regime
    for _ in range(10):
        forecaster.update([np.nan] * 3)
    lessons = forecaster.parts.lessons.count
    for _ in range(2000):
        forecaster.update([np.nan] * 3)
    assert forecaster.parts.lessons.count == lessons
    assert forecaster.regime == regime
    assert (forecaster.spread > 3 * spread).all()
    assert forecaster.modes()[0].frequency == pytest.approx(1.3, rel=0.01)


def test_a_short_gap_is_bridged_along_the_motion():
    clean = waves([1.3, 3.1], 30, noise=0.01)
    holed = clean.copy()
    holed[1000:1010] = np.nan
    assert rmse(clean, replay(holed), 1025, 1060) < 0.2


SEGMENTS = st.tuples(
    st.integers(1, 150),
    st.sampled_from([0, 1e-30, 1e-11, 1e-4, 1, 1e5, 1e11, 1e30, np.inf, np.nan]),
    st.sampled_from([0, 1, -1e6, 9e11]),
    st.integers(1, 3),
)


@given(st.lists(SEGMENTS, min_size=1, max_size=8), st.sampled_from([(1, 1), (25, 50), (9, 400)]))
def test_any_mix_of_extremes_gives_finite_output(segments, settings):
    random = np.random.default_rng(0)
    pieces = [waves([2], 2, channels=2)]
    for rows, size, level, channels in segments:
        piece = waves([2], rows / 50, channels=2)
        for channel in (0, 1):
            if channels >> channel & 1:
                piece[:, channel] = level + size * random.normal(size=rows)
        pieces.append(piece)
    assert_sane(replay(np.concatenate(pieces[len(segments) % 2 :]), *settings))


def test_a_million_samples_bring_no_drift_and_no_growth():
    block = exercises(0, 10_000)
    forecaster = Forecaster(6, 25, 50)
    errors, sizes = [], []
    for _ in range(100):
        forecast = np.array([forecaster.update(sample) for sample in block])
        errors.append(np.sqrt(np.mean(((forecast[:-25] - block[25:]) / block.std(axis=0)) ** 2)))
        sizes.append(len(pickle.dumps(forecaster)))
    assert np.mean(errors[-10:]) == pytest.approx(np.mean(errors[1:11]), rel=0.02)
    assert max(sizes) - min(sizes) < 200


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize(
    ("channels", "rate", "horizon"),
    [(1, 1, 1), (2, 5, 3), (12, 25, 10), (1, 50, 1), (7, 50, 500), (3, 200, 1), (2, 1000, 1000)],
)
def test_all_shapes_and_rates_work(channels, rate, horizon, runtime):
    seconds = max(800 / rate, 25, 8 * horizon / rate)
    values = waves([min(1.3, rate / 11)], seconds, rate, channels, noise=0.01)
    said = replay(values, horizon, rate, runtime)
    assert_sane(said)
    assert rmse(values, said, len(values) * 2 // 3, horizon=horizon) < 0.2


@pytest.mark.parametrize("frequency", [6.25, 12.5, 50 / 3])
def test_a_motion_in_step_with_the_learning_turns(frequency):
    values = waves([frequency], 30, channels=1)
    assert rmse(values, replay(values), 750) < 0.15


@pytest.mark.parametrize(
    ("sample", "words"),
    [
        ([1, 2], "length 3"),
        ([1, 2, 3, 4], "not 4"),
        ([], "length 3"),
        (5.0, "sequence of 3"),
        (None, "sequence of 3"),
        ([[1, 2, 3]], "sequence of 3"),
        ([1, "x", 3], "3 numbers"),
    ],
)
def test_a_wrong_sample_is_refused_and_changes_nothing(sample, words, micropython):
    forecaster = Forecaster(3, 5, 50)
    for row in waves([2], 3):
        forecaster.update(row)
    before = pickle.dumps(forecaster)
    with pytest.raises(ValueError, match=words):
        forecaster.update(sample)
    assert pickle.dumps(forecaster) == before
    code = f"try: Forecaster(3, 5, 50).update({sample!r})\nexcept ValueError as error: print(error)"
    assert words in micropython.run("from modecast import Forecaster\n" + code)


@pytest.mark.parametrize(
    ("name", "value"),
    [("channels", value) for value in (0, -1, 25, 2.5, "6", None, True)]
    + [("horizon", value) for value in (0, 0.5, 10**9, np.nan, np.inf)]
    + [("rate", value) for value in (0, -50, np.nan, np.inf, "50", None)]
    + [("memory", value) for value in (0, 1000, "lots")]
    + [("experts", "best")],
)
def test_an_impossible_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        Forecaster(**{"channels": 6, "horizon": 25, "rate": 50, name: value})


@pytest.mark.parametrize("sample", ["['1', '2', '3']", "[1j, 2, 3]", "[[1], [2], [3]]", "3"])
def test_both_runtimes_refuse_what_is_no_sequence_of_numbers(sample, micropython):
    with pytest.raises(ValueError, match="sequence of 3 numbers"):
        Forecaster(3, 5).update(ast.literal_eval(sample))
    micropython.run(
        f"from modecast import Forecaster\ntry: said = Forecaster(3, 5).update({sample})\n"
        "except ValueError as error: said = str(error)"
    )
    assert "sequence of 3 numbers" in micropython.evaluate("said")
