"""Fitting, saving and loading models."""

import csv
import io
import json
import pickle
import struct
from binascii import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast import Forecaster, model
from modecast_host.models.files import ModelFile
from modecast_host.numerics.resampling import resample
from support import (
    CHANNELS,
    DATA,
    DEMO_RECORDING,
    ROOT,
    assert_refused,
    exercise_halves,
    exercises,
    fit,
    load,
    modecast,
    needs_data,
    replay,
    start_error,
    waves,
)

SAMPLE = ROOT / "tests" / "samples" / "model-v1.mcm"


@pytest.fixture(scope="module")
def first_halves():
    halves = exercise_halves()
    labels = np.concatenate([[name] * len(first) for name, (first, _) in halves.items()])
    return fit(np.concatenate([first for first, _ in halves.values()]), labels)


@pytest.mark.parametrize("runtime", ["numpy", "micropython"])
def test_names_learnt_on_first_halves_hold_on_the_second(first_halves, runtime):
    halves = exercise_halves()
    values = np.concatenate([second for _, second in halves.values()])
    truth = np.concatenate([[""] * 100 + [n] * (len(v) - 100) for n, (_, v) in halves.items()])
    said = np.array(replay(values, runtime=runtime, model=first_halves.data).regime_name)
    assert np.mean((said == truth)[truth != ""]) >= 0.9


def test_a_model_gives_every_known_motion_a_head_start(first_halves):
    seconds = [second for _, second in exercise_halves().values()]
    ratios = [start_error(second, first_halves) / start_error(second, None) for second in seconds]
    assert np.mean(ratios) <= 0.85 and max(ratios) <= 0.95


def test_a_model_without_labels_gives_a_head_start_too():
    halves = exercise_halves().values()
    unnamed = fit(np.concatenate([first for first, _ in halves]))
    assert unnamed.header["names"] == []
    ratios = [start_error(second, unnamed) / start_error(second, None) for _, second in halves]
    assert np.mean(ratios) <= 0.85


def test_an_unknown_motion_gets_no_name_and_the_names_stay(first_halves):
    strange = [waves([2 + k], 12, channels=6, amplitude=30 * 3**k) + 200 for k in range(3)]
    said = replay(np.concatenate([*strange, exercises(0, 1000)]), model=first_halves.data)
    assert set(said.regime_name[400:1800]) == {""}
    assert said.regime_name[-1] == "PEN"


@needs_data
def test_another_wearer_is_told_moving_from_still():
    values, rate, labels = load(DATA / "imu/wrist_activities_p09.csv.gz")
    learnt = fit(values, labels, horizon=26, rate=rate)
    values, rate, labels = load(DATA / "imu/wrist_activities_p10.csv.gz")
    said = np.array(replay(values, 26, rate, model=learnt.data).regime_name)
    kinds = {"walking": 1, "stairs": 1, "sitting": 2, "standing": 2}
    truth, found = (np.array([kinds.get(name, 0) for name in names]) for names in (labels, said))
    assert np.mean((truth == found)[truth > 0]) >= 0.9


def test_a_model_serves_a_nearby_rate_and_any_horizon(first_halves):
    values = resample(exercise_halves()["PEN"][1], 50, 52)[0]
    for horizon in (26, 5):
        assert replay(values, horizon, 52, model=first_halves.data).regime_name[-1] == "PEN"
    forecaster = Forecaster(6, 26, 52)
    first_halves.load_into(forecaster, CHANNELS)
    expected = first_halves.forecaster().modes(0)[0].frequency
    assert forecaster.modes(0)[0].frequency == pytest.approx(expected, rel=0.01)


def test_saving_a_loaded_model_changes_nothing_it_knows(first_halves, micropython):
    code = (
        "from modecast import Forecaster, model\nf = Forecaster(6, 25, 50)\n"
        f"with open('/m', 'rb') as file: model.load(f, file, {CHANNELS})\n"
        f"with open('/n', 'wb') as file: model.save(f, file, {CHANNELS})"
    )
    again = ModelFile.parse("", micropython.run_and_read(code, {"/m": first_halves.data}, "/n"))
    assert again.header["names"] == first_halves.header["names"]
    before, after = (stored.forecaster().parts.bank for stored in (first_halves, again))
    for table in ("centres", "scatters", "energies", "operators", "responses"):
        assert getattr(after, table) == pytest.approx(getattr(before, table), abs=1e-6)
    for slot in (0, 6):
        assert after.covariance(slot) == pytest.approx(before.covariance(slot), rel=1e-3, abs=0.5)


@pytest.mark.parametrize(
    ("rate", "horizon", "samples"), [(50, 25, 0), (400, 40, 6000), (1, 3, 400)]
)
def test_what_was_learnt_live_can_be_saved_at_any_time(rate, horizon, samples):
    forecaster = Forecaster(1, horizon, rate)
    for sample in waves([rate / 23], samples / rate, rate, channels=1):
        forecaster.update(sample)
    restored = ModelFile.of(forecaster, ["x"]).forecaster()
    assert [mode.frequency for mode in restored.modes()[:1]] == pytest.approx(
        [rate / 23] if samples else [], rel=0.01
    )
    assert np.isfinite(restored.update([0.5])).all()


def test_format_version_1_opens_whole():
    stored = ModelFile.read(SAMPLE)
    assert stored.header["names"] == ["PEN", "ABD", "FEL", "IR", "ER", "TRAP", "ROW"]
    assert stored.forecaster().modes(0)[0].frequency == pytest.approx(0.735, rel=0.01)
    assert replay(exercises(10_500, 11_000), model=stored.data).regime_name[-1] == "TRAP"
    assert start_error(exercises(4000), stored) < 0.9 * start_error(exercises(4000), None)


def assert_load_is_refused(data, words, channels=CHANNELS, **settings):
    forecaster = Forecaster(**{"channels": len(channels), "horizon": 25, "rate": 50} | settings)
    before = pickle.dumps(forecaster)
    with pytest.raises(ValueError, match=words):
        model.load(forecaster, io.BytesIO(data), channels)
    assert pickle.dumps(forecaster) == before


def test_a_model_that_does_not_fit_is_refused_with_the_reason():
    data = SAMPLE.read_bytes()
    assert_load_is_refused(data, "channels", CHANNELS[:3])
    assert_load_is_refused(data, "channels", CHANNELS[::-1])
    assert_load_is_refused(data, "rate of 50 Hz", rate=53)
    assert_load_is_refused(data, "more memory", memory=24_000)
    assert_load_is_refused(data[:8] + b"\x09" + data[9:], "version 9")
    assert_load_is_refused(b"t,ax,ay,az\n" * 9, "not a modecast model")


@given(st.data())
def test_any_damage_is_noticed(data):
    damaged = bytearray(SAMPLE.read_bytes())
    place = data.draw(st.integers(0, 30) | st.integers(0, len(damaged) - 1))
    assert_load_is_refused(bytes(damaged[:place]), "model")
    damaged[place] ^= data.draw(st.integers(1, 255))
    assert_load_is_refused(bytes(damaged), "model")


@given(
    st.sampled_from(["channels", "rate", "horizon", "coupled_taps", "decimation", "regimes"]),
    st.sampled_from([None, 0, -1, "x", [], [1], {}, [{}], 1e99]),
)
def test_a_nonsensical_header_is_refused_despite_a_right_checksum(key, value):
    data = SAMPLE.read_bytes()
    size, count = struct.unpack_from("<II", data, 10)
    text = json.dumps(json.loads(data[18 : 18 + size]) | {key: value}).encode()
    body = data[:10] + struct.pack("<II", len(text), count) + text + data[18 + size : -4]
    assert_load_is_refused(body + struct.pack("<I", crc32(body)), "damaged")


def test_fit_then_simulate_keeps_awkward_names_as_text(tmp_path):
    recording, out, forecasts = tmp_path / "in.csv", tmp_path / "m.mcm", tmp_path / "out.csv"
    names = ['=1+1, "fast"', "[b]lent é", "blip"]
    motions = [waves([4], 15), waves([1], 15) + 3, waves([2], 1)]
    with recording.open("w", newline="", encoding="utf-8") as file:
        rows = [[*row, name] for name, motion in zip(names, motions, strict=True) for row in motion]
        csv.writer(file).writerows([["x", "y", "z", "Activity"], *rows])
    common = ("--horizon", "0.5s", "--rate", 50)
    result = modecast("fit", recording, *common, "--labels", "activity", "--out", out)
    assert names[1] in result.stdout and "Too brief to be regimes: blip" in result.stderr
    modecast("simulate", recording, *common, "--model", out, "--out", forecasts)
    said = [row["regime_name"] for row in csv.DictReader(forecasts.open(encoding="utf-8"))]
    assert (said[500], said[1300]) == ("'" + names[0], names[1])
    assert_refused(modecast("simulate", DEMO_RECORDING, "--horizon", 25, "--model", out), "x, y, z")
    assert_refused(modecast("fit", recording, *common, "--labels", "nope", "--out", out), "nope")


def test_fit_resamples_and_renames_for_a_board(tmp_path):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for path, rate in zip(paths, (200, 100), strict=True):
        table = np.column_stack([np.arange(20 * rate) / rate, waves([3], 20, rate, channels=1)])
        np.savetxt(path, table, delimiter=",", header="t,x", comments="")
    arguments = ("fit", *paths, "--horizon", "0.5s", "--out", tmp_path / "m.mcm")
    assert_refused(modecast(*arguments), "--resample")
    summary = json.loads(modecast(*arguments, "--resample", 52, "--rename", "ax", "--json").stdout)
    assert (summary["rate"], summary["horizon"], summary["channels"]) == (52, 26, ["ax"])
    assert summary["regimes"][0]["modes"][0]["frequency"] == pytest.approx(3, rel=0.01)
