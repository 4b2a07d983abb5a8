"""Training, with tiny networks and few steps."""

import json
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

from modecast import Forecaster
from modecast_host.models.files import ModelFile
from modecast_host.training import outcome
from modecast_host.training.corpus import Series, episodes, hold_out
from modecast_host.training.structure import Structure, structure_for
from modecast_host.training.traces import MIN_VARIANCE, Episode, record
from modecast_host.training.trainer import model_file, train_model
from support import assert_refused, exercises, modecast, replay, waves
from virtual_board import write_recording

pytest.importorskip("optax", reason="the train extra is not installed")

import jax

from modecast_host.training.objective import run
from modecast_host.training.weights import arrays_of, first_weights
from train_recovery import error, recovered


@pytest.fixture(autouse=True, scope="module")
def _compile_once(tmp_path_factory):
    """Compiling is most of a tiny run's time, and several runs share their programs."""
    jax.config.update("jax_compilation_cache_dir", str(tmp_path_factory.mktemp("compiled")))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.2)


TINY = Structure(hidden=3, episode_steps=16, batch=8)
HOURLY = 1 / 3600
SEASONAL = replace(structure_for(HOURLY), seasons=structure_for(HOURLY).seasons[:5])


def random_arrays(structure, steps_ahead=2):
    random, weights = np.random.default_rng(1), first_weights(structure, 0)
    for name in ("noise", "state", "input"):
        weights[name] += 0.3 * random.normal(size=weights[name].shape)
    return [np.asarray(array) for array in arrays_of(weights, structure, steps_ahead)]


def daily(rows, seed=0):
    return 10 + waves([1 / 24], rows, rate=1, channels=2, noise=0.2, seed=seed)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_likelihood_is_that_of_statsmodels(missing):
    structure, values = SEASONAL, daily(200)
    values[1:][np.random.default_rng(0).random((199, 2)) < missing] = np.nan
    trace = record(Episode(values, HOURLY, 24), 200, 0)[0]
    arrays = random_arrays(structure)
    said, states = run(arrays, trace), structure.states
    assert not trace.seen[np.isnan(values)].any() and trace.seen.mean() > 0.9 - missing
    for series in range(2):
        peer = KalmanFilter(1, states)
        peer.bind(np.where(trace.seen, trace.values, np.nan)[:, series].astype(float))
        peer["transition"], peer["design"] = arrays[11].astype(float), arrays[12].astype(float)
        peer["selection"] = np.eye(states)
        peer["state_cov"] = np.eye(states)[..., None] * np.array(said.state_noise[..., series]).T
        peer["obs_cov"] = np.append(1.0, said.noise[:-1, series])[None, None]
        peer.initialize_known(np.zeros(states), np.diag(arrays[14][:, 0].astype(float)))
        # Each step's variances are in units of the scale that the steps before it gave.
        scale = np.append(MIN_VARIANCE, said.scale[:-1, series])
        found, seen = peer.filter(), trace.seen[:, series] > 0
        squares = np.nan_to_num(found.standardized_forecasts_error[0]) ** 2
        expected = found.llf_obs - 0.5 * seen * (np.log(scale) + squares * (1 / scale - 1))
        assert float(said.log_likelihood[:, series].sum()) == pytest.approx(
            expected.sum(), rel=1e-4
        )


@pytest.mark.parametrize(
    ("values", "rate", "horizon", "steps", "structure"),
    [(exercises(0, 800), 50, 25, 30, Structure()), (daily(200), HOURLY, 24, 170, SEASONAL)],
    ids=["motion", "hourly"],
)
def test_jax_and_the_core_agree(values, rate, horizon, steps, structure):
    values[48:60, 1] = np.nan
    arrays = random_arrays(structure)
    trace, samples = record(Episode(values, rate, horizon), steps, 0)
    forecaster, amendments = Forecaster(values.shape[1], horizon, rate), []
    model_file(arrays, structure, horizon, rate).load_into(forecaster, [])
    for sample in values:
        forecaster.update(sample)
        amendments.append(forecaster.parts.deep.amendment() / np.nanstd(values, axis=0))
    expected = np.array(run(arrays, trace).change)
    assert expected.std() > 0.05
    assert abs(np.array(amendments)[samples] - expected).max() < 1e-3


@pytest.mark.parametrize("experts", ["all", "dmd"])
def test_micropython_runs_an_hourly_model_as_numpy_does(experts):
    stored, values = model_file(random_arrays(SEASONAL), SEASONAL, 24, HOURLY), daily(120)
    values[:3, 0] = values[60:70, 1] = np.nan
    here, there = (
        replay(values, 24, HOURLY, runtime=runtime, experts=experts, model=stored.data).forecast
        for runtime in ("numpy", "micropython")
    )
    assert (abs(here - there) / np.nanstd(values, axis=0)).max() < 1e-3


def test_an_hourly_model_ignores_units_and_offsets_from_the_first_row():
    stored, values = model_file(random_arrays(SEASONAL), SEASONAL, 24, HOURLY), daily(60)
    plain, moved = (
        replay(rows, 24, HOURLY, model=stored.data).forecast for rows in (values, values * 4 + 100)
    )
    assert abs((moved - 100) / 4 - plain).max() < 0.01


def test_a_known_seasonal_model_is_recovered_and_better_from_more_series():
    few, many = (error(recovered(count, seed=0)) for count in (1, 48))
    assert many < min(few, 0.1)


def test_seasons_go_on_through_a_long_gap_and_forecasts_are_distributions():
    structure, values = structure_for(HOURLY), daily(524)
    arrays = [np.asarray(a) for a in arrays_of(first_weights(structure, 0), structure, 24)]
    stored, forecaster = model_file(arrays, structure, 24, HOURLY), Forecaster(2, 24, HOURLY)
    stored.load_into(forecaster, [])
    values[415:499] = np.nan
    for sample in values[:500]:
        forecaster.update(sample)
    mean, deviation = forecaster.parts.deep.distribution(24)
    assert (values[500:] - mean).std() < 0.3
    assert 0.25 < ((values[500:] - mean) / deviation).std() < 2
    with pytest.raises(Exception, match="rate"):
        stored.load_into(Forecaster(2, 24, HOURLY / 24), [])


def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path):
    corpus = hold_out([Series("a", exercises(0, 2000), 50, 25)], 0)
    checkpoint = tmp_path / "checkpoint"
    checkpoint.write_text("not a checkpoint")

    def interrupt(share):
        if 0.3 < share < 1:
            raise KeyboardInterrupt

    def progress(label):
        return nullcontext(interrupt if label == "training" else lambda share: None)

    with pytest.raises(KeyboardInterrupt):
        train_model(*corpus, 60, 0, checkpoint, progress, TINY)
    resumed = train_model(*corpus, 60, 0, checkpoint, structure=TINY)
    assert resumed.resumed_from == 25
    assert resumed.model.data == train_model(*corpus, 60, 0, structure=TINY).model.data


def test_held_out_rows_are_never_trained_on():
    counting = np.arange(3000.0)[:, None]
    for rate in (50, HOURLY):
        (kept,), held = hold_out([Series("a", counting, rate, 24)], 0)
        assert kept.values.max() < 2400
        for episode in episodes(held, structure_for(rate), 5, 0, varied=False):
            assert episode.values[episode.first_scored :].min() >= 2400
    corpus = [replace(kept, name=str(number)) for number in range(10)]
    kept, held = ({series.name for series in part} for part in hold_out(corpus, 3))
    assert (len(kept), len(held), kept & held) == (8, 2, set())


def test_train_takes_a_folder_of_unlike_recordings(tmp_path):
    write_recording(tmp_path / "a.csv", exercises(0, 1200))
    write_recording(tmp_path / "b.csv", waves([1.1], 22, 100), 100)
    out = tmp_path / "m"
    result = modecast("train", tmp_path, "--horizon", "0.5s", "--out", out, "--steps", 5, "--json")
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout)
    assert figures["held_out"][0]["file"] not in figures["trained_on"]
    assert figures["bytes"] == len(ModelFile.read(out).data)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.csv", "m"]


def test_no_gain_is_said_plainly():
    assert "no gain" in outcome.verdict({"start": False, "whole": False})
    assert "no gain over whole" in outcome.verdict({"start": True, "whole": False})
    assert "no gain" not in outcome.verdict({"start": False, "whole": True})


def test_bad_input_is_refused_and_nothing_is_written(tmp_path):
    (tmp_path / "empty").mkdir()
    short = write_recording(tmp_path / "short.csv", exercises(0, 100))
    flat = write_recording(tmp_path / "flat.csv", np.ones((1100, 1)))
    for path, out, words in (
        (tmp_path / "empty", "m", "no recordings"),
        (short, "m", "100 rows"),
        (flat, "m", "constant"),
        (flat, "flat.csv", "input itself"),
    ):
        assert_refused(modecast("train", path, "--horizon", 25, "--out", tmp_path / out), words)
    assert len(list(tmp_path.iterdir())) == 3


def test_without_the_extra_it_names_the_install_command(tmp_path):
    code = "import sys; sys.modules['jax'] = None; from modecast_host.cli import main; main()"
    command = [sys.executable, "-c", code, "train", tmp_path, "--horizon", "5", "--out", "m"]
    assert_refused(subprocess.run(command, capture_output=True, text=True), '".[train]"')
