"""The core with a trained model. Nothing here needs JAX."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flashed import describe, flashed_board, run
from modecast import Forecaster, model
from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.errors import ModecastError
from modecast_host.models.files import ModelFile
from modecast_host.models.merging import merge_models
from support import CHANNELS, assert_refused, exercises, modecast, replay, rmse, waves
from virtual_board import write_recording

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / "model-v2.mcm"
TRAINED = ModelFile.read(SAMPLE)


def loaded(stored=TRAINED, channels=CHANNELS, horizon=25, rate=50, **options):
    forecaster = Forecaster(len(channels), horizon, rate, **options)
    stored.load_into(forecaster, channels)
    return forecaster


def version(stored):
    return int.from_bytes(stored.data[8:10], "little")


def test_format_version_2_opens_and_betters_a_cold_start():
    assert version(TRAINED) == 2
    values = exercises(0, 4000)
    trained, cold = replay(values, model=TRAINED.data), replay(values)
    assert rmse(values, trained, 25) < 0.99 * rmse(values, cold, 25)


def test_without_a_network_nothing_of_it_is_imported_or_written():
    code = (
        "import sys; from modecast import Forecaster, model\n"
        "f = Forecaster(6, 25, 50)\n"
        f"model.load(f, open({str(SAMPLES / 'model-v1.mcm')!r}, 'rb'), {CHANNELS})\n"
        "f.update([0] * 6)\n"
        "assert f.parts.deep is None\n"
        "assert not {'modecast.deep', 'modecast.statespace'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert version(ModelFile.of(Forecaster(6, 25, 50), CHANNELS)) == 1


@pytest.mark.parametrize(
    ("channels", "rate", "experts"),
    [(1, 50, "all"), (3, 200, "dmd"), (12, 26, "all"), (2, 8, "all")],
)
def test_one_model_serves_other_channels_and_rates(channels, rate, experts):
    values, horizon = waves([0.7], 1500 / min(rate, 100), rate, channels), rate // 2
    said = replay(values, horizon, rate, experts=experts, model=TRAINED.data)
    assert rmse(values, said, len(values) // 2, horizon=horizon) < 0.2


def test_another_horizon_is_refused_and_changes_nothing():
    forecaster = Forecaster(6, 50, 50)
    before = pickle.dumps(forecaster)
    with pytest.raises(ValueError, match=r"trained 0\.5 s .* not 1 s"):
        model.load(forecaster, io.BytesIO(TRAINED.data), CHANNELS)
    assert pickle.dumps(forecaster) == before


@pytest.mark.parametrize("key", ["hidden", "states", "horizon", "rate", "seasonal"])
@pytest.mark.parametrize("value", [None, -1, "3", 10**9])
def test_a_senseless_description_is_refused(key, value):
    header, file = (
        TRAINED.header | {"network": TRAINED.header["network"] | {key: value}},
        io.BytesIO(),
    )
    model.write(file, header, loaded().parts.deep.network.arrays)
    with pytest.raises(ModecastError, match="damaged"):
        ModelFile.parse("m", file.getvalue())


def test_the_network_is_saved_with_what_was_learnt_and_goes_with_the_next_model():
    forecaster = loaded()
    for sample in exercises(0, 1000):
        forecaster.update(sample)
    saved = ModelFile.of(forecaster, CHANNELS)
    assert version(saved) == 2 and saved.header["regimes"]
    for stored in (saved, merge_models([saved, saved]).model):
        arrays = loaded(stored).parts.deep.network.arrays
        assert all(map(np.array_equal, arrays, forecaster.parts.deep.network.arrays))
    with pytest.raises(ModecastError, match="no regimes to merge"):
        merge_models([saved, TRAINED])
    ModelFile.read(SAMPLES / "model-v1.mcm").load_into(forecaster, CHANNELS)
    assert forecaster.parts.deep is None


def test_micropython_agrees_with_numpy():
    values = exercises(0, 600)
    values[200:210, 1] = np.nan
    here, there = (replay(values, runtime=r, model=TRAINED.data) for r in ("numpy", "micropython"))
    assert (abs(here.forecast - there.forecast) / np.nanstd(values, axis=0)).max() < 1e-3


def test_units_offsets_and_signs_do_not_matter():
    values, units = exercises(0, 600), np.array([2.0**-20, -1, 2.0**20, 1, -4, 1])
    plain, scaled = (
        replay(rows, model=TRAINED.data).forecast for rows in (values, (values + 30) * units)
    )
    assert np.median(abs(scaled / units - 30 - plain) / values.std(axis=0)) < 1e-3


@settings(max_examples=12)
@given(
    st.sampled_from([np.nan, np.inf, 0.0, 1e-30, 9e11, -9e11, 1e5]),
    st.sampled_from([0, 1, 24, 300]),
    st.sampled_from([1, 5, 120]),
    st.sampled_from([slice(1), slice(None)]),
)
def test_bad_samples_leave_it_finite_and_are_got_over(value, start, length, channels):
    clean = waves([0.7], 40, noise=0.2)
    values = clean.copy()
    values[start : start + length, channels] = value
    said = replay(values, model=TRAINED.data)
    assert np.isfinite(said.forecast).all() and np.isfinite(said.spread).all()
    assert rmse(clean, said, 1700) < 0.45


def test_a_constant_channel_is_forecast_as_that_constant():
    values = waves([0.7], 10)
    values[:, 0] = 9.75
    assert (replay(values, model=TRAINED.data).forecast[:, 0] == 9.75).all()


def test_a_network_that_does_harm_loses_its_share():
    forecaster = loaded()
    forecaster.parts.deep.network.arrays[10][1] += 3
    for sample in exercises(0, 1500):
        forecaster.update(sample)
    assert forecaster.parts.deep.share < 0.1


def test_the_commands_take_it_for_another_rate(tmp_path):
    recording = write_recording(tmp_path / "fast.csv", waves([0.7], 12, 100), 100)
    cold, trained = (
        run("simulate", recording, "--horizon", "0.5s", *more) for more in ([], ["--model", SAMPLE])
    )
    assert trained["score"] != cold["score"]
    assert run("evaluate", recording, "--model", SAMPLE)
    result = modecast("report", recording, "--model", SAMPLE, "--out", tmp_path / "r.html")
    assert result.returncode == 0, result.stderr
    assert_refused(modecast("simulate", recording, "--horizon", "1s", "--model", SAMPLE), "0.5 s")


def test_a_board_runs_it_and_keeps_it_through_a_save_and_a_power_cut(tmp_path):
    with flashed_board(tmp_path, DEMO_RECORDING, speed=1) as board:
        run("provision", SAMPLE, "--port", board.port)
        pulled = run("pull", tmp_path / "m", "--port", board.port, "--save")
        assert pulled["network"] == TRAINED.header["network"] and pulled["channels"] == CHANNELS
        board.cut_power()
        assert describe(board)["model"] == ModelFile.read(tmp_path / "m").header["checksum"]
