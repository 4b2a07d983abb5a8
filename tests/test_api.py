import subprocess
import sys

import numpy as np
import pytest

import modecast_host
from made_recordings import save_recording
from modecast import Forecaster
from modecast_host import ModecastError, evaluate, forecast, read
from support import exercises, modecast, waves


def test_forecast_is_the_core_row_for_row():
    values = exercises(0, 2200)
    untouched = values.copy()
    result, core = forecast(values, "0.5s", rate=50), Forecaster(6, 25, 50)
    for row, sample in enumerate(values):
        assert np.array_equal(result.forecast[row], core.update(sample))
        assert (result.regime[row], result.novelty[row]) == (core.regime, core.novelty)
    assert result.hi[-1] - result.lo[-1] == pytest.approx(2 * core.spread)
    assert np.array_equal(values, untouched)


def test_one_series_in_gives_one_series_out():
    result = forecast(waves([2.0], 20, channels=1)[:, 0].tolist(), np.int64(10), rate=50)
    assert result.forecast.shape == result.lo.shape == result.regime.shape == (1000,)
    assert result.modes[0][0].frequency == pytest.approx(2, rel=0.02)
    assert result.score < 0.3


def test_a_model_names_regimes_and_sets_the_horizon(tmp_path):
    values = np.concatenate([waves([1.0], 25), waves([3.0], 25, amplitude=4)])
    path = save_recording(tmp_path / "a.csv", values, labels=["walk"] * 1250 + ["run"] * 1250)
    model = tmp_path / "a.model"
    assert (
        modecast("fit", path, "--horizon", 15, "--labels", "label", "--out", model).returncode == 0
    )
    assert forecast(values, 15, 50, model=model).regime_name[-1] == "run"
    (figures,) = evaluate(read(path), model=model, baselines=())["horizons"]
    assert figures["horizon"] == 15
    assert figures["labels"]["agreement"] > 0.8
    assert figures["rmse"] != evaluate(read(path), 15, baselines=())["horizons"][0]["rmse"]
    with pytest.raises(ModecastError, match="the model is for the channels"):
        forecast(values[:, :2], 15, 50, model=model)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], 5), "0 rows"),
        (([["a", "b"]], 5), "numbers"),
        (([[1, 2], [3]], 5), "numbers"),
        ((np.ones(9) * 1j, 5), "real"),
        ((np.zeros((2, 2, 2)), 5), "a column for each channel"),
        ((np.zeros((3, 500)), 5), "channels must be"),
        ((np.zeros(9), 0.5, 50), "a horizon is"),
        ((np.zeros(9), "0.5s"), "rate"),
        ((np.zeros(9), 5, 0), "rate must be"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, cause):
    with pytest.raises(ModecastError, match=cause):
        forecast(*arguments)


def test_the_package_and_the_help_import_no_numpy():
    code = (
        "import sys; from modecast_host.cli import main\n"
        "main(['--help'], standalone_mode=False); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
    assert all(callable(getattr(modecast_host, name)) for name in modecast_host.__all__)
