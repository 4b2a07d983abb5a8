"""The modes and the path, on both runtimes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast import Forecaster
from modecast.eigen import eigenvalues
from modecast_host.simulation.runtimes import replay_on
from support import exercise_halves, exercises, waves


def modes_of(values, rate, runtime):
    """Frequency, decay and amplitude of the longest regime's modes."""
    settings = {"channels": values.shape[1], "horizon": rate // 2, "rate": rate}
    with replay_on(runtime, settings) as player:
        player.run(values)
        return np.array(max(player.regimes(), key=lambda regime: regime[1])[2])


@pytest.mark.parametrize("runtime", ["numpy", "micropython"])
@pytest.mark.parametrize(
    ("frequencies", "rate", "channels"),
    [
        ((1.3, 3.7, 7.9), 50, 1),
        ((0.7, 1.5, 3), 100, 3),
        ((9, 2, 5), 200, 2),
        ((1.3, 170, 11), 1000, 1),
    ],
)
def test_three_noisy_sinusoids(frequencies, rate, channels, runtime):
    modes = modes_of(waves(frequencies, 25, rate, channels, noise=0.1), rate, runtime)
    assert modes[:3, 0] == pytest.approx(frequencies, rel=0.01)
    assert modes[:3, 2] == pytest.approx([1, 0.6, 0.36], rel=0.3)


@pytest.mark.parametrize("runtime", ["numpy", "micropython"])
@pytest.mark.parametrize(("decay", "seconds"), [(0.05, 30), (0.2, 10), (0.5, 6)])
def test_a_damped_sinusoid_among_steady_ones(decay, seconds, runtime):
    t = np.arange(seconds * 50)[:, None] / 50
    values = 2 * np.exp(-decay * t) * waves([2], seconds, noise=0) + 0.6 * waves([5, 9], seconds)
    modes = modes_of(values, 50, runtime)
    frequency, found, _ = modes[np.argmin(abs(modes[:, 0] - 2))]
    assert frequency == pytest.approx(2, rel=0.01)
    assert found == pytest.approx(decay, rel=0.1)


@pytest.mark.parametrize("noise", [0, 1])
def test_rest_and_noise_have_no_modes(noise):
    assert modes_of(waves([1], 30, amplitude=0, noise=noise) + 9.81, 50, "numpy").size == 0


@given(size=st.integers(1, 12), seed=st.integers(0, 1000))
def test_eigenvalues_agree_with_numpy(size, seed):
    matrix = np.random.default_rng(seed).normal(size=(size, size)).astype(np.float32)
    expected = [value for value in np.linalg.eigvals(matrix) if value.imag >= 0]
    found = [complex(*pair) for pair in eigenvalues(matrix)]
    assert np.sort_complex(found) == pytest.approx(np.sort_complex(expected), abs=5e-3)


@pytest.mark.parametrize("experts", ["all", "dmd"])
def test_the_path_ends_at_the_forecast_and_beats_holding_all_along(experts):
    values = exercises(3700, 6000)
    forecaster = Forecaster(6, 25, 50, experts=experts)
    errors, held = [], []
    for row, sample in enumerate(values[:-25]):
        ahead = forecaster.update(sample)
        if row > 500 and row % 13 == 0:
            path, truth = forecaster.path(), values[row + 1 : row + 26]
            assert np.array_equal(path[-1], ahead)
            errors.append(path - truth)
            held.append(sample - truth)
    size, naive = (np.mean((np.array(e) / values.std(axis=0)) ** 2, (0, 2)) for e in (errors, held))
    assert (size < naive).all()
    assert size.mean() < 0.5 * naive.mean()


def test_asking_changes_no_later_forecast():
    asked, left_alone = Forecaster(6, 25, 50), Forecaster(6, 25, 50)
    values = exercises(0, 700)
    values[400:410] = np.nan
    for row, sample in enumerate(values):
        if row % 9 == 0:
            assert np.isfinite(asked.path()).all()
            asked.modes()
        assert np.array_equal(asked.update(sample), left_alone.update(sample))


@pytest.mark.parametrize(("channels", "horizon", "rate"), [(1, 1, 50), (3, 25, 50), (2, 40, 400)])
def test_the_path_is_the_same_under_micropython(channels, horizon, rate, micropython):
    rows = waves([1.3, 4], 1200 / rate, rate, channels).tolist()
    forecaster = Forecaster(channels, horizon, rate)
    for row in rows:
        forecaster.update(row)
    micropython.run(
        f"from modecast import Forecaster\nf = Forecaster({channels}, {horizon}, {rate})\n"
        f"for row in {rows}: f.update(row)"
    )
    path = np.array(micropython.evaluate("f.path().tolist()"))
    assert path == pytest.approx(forecaster.path(), abs=0.01)


def test_slow_exercises_show_their_repetition_rates():
    for first, second in exercise_halves().values():
        # A set ends with the arm being lowered, which is another motion.
        values = np.concatenate([first, second[:-100]])
        scaled = (values - values.mean(axis=0)) / values.std(axis=0)
        power = (abs(np.fft.rfft(scaled, 16_384, axis=0)) ** 2).sum(axis=1)
        frequencies = np.fft.rfftfreq(16_384, 1 / 50)
        expected = frequencies[np.argmax(power * (frequencies > 0.2))]
        frequency, decay, _ = modes_of(values, 50, "numpy")[0]
        assert frequency == pytest.approx(expected, rel=0.1)
        assert decay > -0.2
