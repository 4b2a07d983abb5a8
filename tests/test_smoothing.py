import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from pykalman import KalmanFilter

from modecast_host.cli import main
from modecast_host.errors import ModecastError
from modecast_host.smoothing import Choices, Model, Variances, baseline, fit, smooth
from modecast_host.smoothing.model import Z95
from support import DATA, exercises, load, modecast, needs_data, waves
from systems import cut_gaps, gap_scores, red_noise, write_csv

TEXTBOOK = Model(trend=2, variances=Variances(trend=10, noise=1))


def passengers():
    return load(DATA / "series" / "air_passengers.csv")[0][:, 0]


def seasonal(rows=120, period=12, seed=0):
    """A trend, a season, and their sum with noise of 0.3."""
    t = np.arange(rows)
    trend, season = (
        50 + 0.1 * t,
        3 * np.sin(2 * np.pi * t / period) + np.cos(4 * np.pi * t / period),
    )
    return trend, season, trend + season + np.random.default_rng(seed).normal(0, 0.3, rows)


def gappy():
    series = seasonal()[2]
    series[[3, 40, 41, 42, 119]] = np.nan
    return series


@pytest.mark.parametrize("source", [pytest.param(passengers, marks=needs_data), gappy])
def test_the_order_2_trend_agrees_with_pykalman(source):
    series, initial = source()[:120], (np.array([100.0, 90.0]), np.diag([50.0, 20.0]))
    reference = KalmanFilter(
        transition_matrices=[[2, -1], [1, 0]],
        observation_matrices=[[1, 0]],
        transition_covariance=[[10, 0], [0, 0]],
        observation_covariance=[[1]],
        initial_state_mean=initial[0],
        initial_state_covariance=initial[1],
    )
    padded = np.ma.masked_invalid(np.append(series, np.full(24, np.nan)))
    for ours, (mean, covariance), rows, noise in [
        (TEXTBOOK.filter(series, initial), reference.filter(padded), slice(120), 0),
        (
            TEXTBOOK.smooth(series, initial).estimate,
            reference.smooth(padded),
            slice(120),
            np.isnan(series),
        ),
        (TEXTBOOK.forecast(series, 24, initial), reference.filter(padded), slice(120, None), 1),
    ]:
        assert ours.value == pytest.approx(mean[rows, 0], abs=1e-6)
        reach = Z95 * np.sqrt(covariance[rows, 0, 0] + noise)
        assert ours.high == pytest.approx(mean[rows, 0] + reach, abs=1e-6)


@needs_data
@pytest.mark.parametrize("choices", [Choices(), Choices(log=False), Choices(2, 12, 0, True)])
def test_the_seasonal_model_halves_the_trends_error_on_air_passengers(choices):
    trend, best = (
        smooth(passengers(), choices=one, holdout=24)
        for one in (Choices(variances=(10, 1)), choices)
    )
    assert trend.models["x1"] == TEXTBOOK and best.models["x1"].period == 12
    assert best.holdout["x1"]["rmse"] < 0.5 * trend.holdout["x1"]["rmse"]


def test_maximum_likelihood_finds_the_variances():
    random = np.random.default_rng(0)
    series = random.normal(0, 2, 1100).cumsum() + random.normal(0, 5, 1100)
    variances = fit(series, Choices(trend=1, period=0, ar=0)).variances
    assert (variances.trend, variances.noise) == pytest.approx((4, 25), rel=0.2)


@pytest.mark.parametrize("period", [7, 12, 17.4])
def test_the_parts_are_found_and_add_up(period):
    trend, season, series = seasonal(200, period)
    series[100:110] = np.nan
    repair = smooth(series)
    parts = repair.parts["x1"]
    assert repair.models["x1"].period == pytest.approx(period, abs=0.1)
    assert np.abs(parts["trend"] - trend).max() < 0.3 > np.std(parts["seasonal"] - season)
    assert sum(parts.values()) == pytest.approx(repair.values[:, 0])


def test_the_first_rows_are_as_sure_as_the_last():
    series = seasonal(400)[2]
    series[[2, -3]] = np.nan
    model = Model(2, Variances(0.01, 0.1, 0.01, 1.0), period=12, ar=(0.5,))
    value, _, high = model.smooth(series).estimate
    assert (high - value)[:20] == pytest.approx((high - value)[:-21:-1], rel=0.02)


def test_blocks_join_up(monkeypatch):
    model = Model(2, Variances(0.01, 0.1, 0.01, 1.0), period=12, ar=(0.5,))
    series = seasonal(3000)[2]
    series[690:720] = np.nan
    whole = np.array([model.smooth(series).estimate, model.filter(series)])
    monkeypatch.setattr("modecast_host.smoothing.model._BLOCK", 700)
    assert np.allclose([model.smooth(series).estimate, model.filter(series)], whole, atol=1e-5)


def assert_meets_the_gap_target(values, rate):
    cut = cut_gaps(values, rate, every=2)
    repair = smooth(cut)
    error, coverage = gap_scores(values, cut, repair.values, repair.low, repair.high)
    assert error <= 0.8 and 0.9 <= coverage <= 0.98
    assert (repair.filled == np.isnan(cut)).all()
    assert (repair.values == values)[~repair.filled].all()
    assert sum(repair.parts["x1"].values()) == pytest.approx(repair.values[:, 0])


def test_gaps_in_exercises_are_filled_better_than_by_a_line():
    assert_meets_the_gap_target(exercises(0, 6000), 50)


@needs_data
def test_gaps_in_a_walk_are_filled_better_than_by_a_line():
    assert_meets_the_gap_target(*load(DATA / "imu" / "foot_walk.csv.gz")[:2])


def test_a_gap_in_one_channel_is_filled_from_its_twin():
    x = red_noise(2000, 0.5)
    values = np.column_stack([x, 2 * x + red_noise(2000, 0, 1) / 20])
    cut = values.copy()
    cut[1000:1020, 1] = np.nan
    together, apart = (np.std((smooth(cut, joint=j).values - values)[1000:1020, 1]) for j in (1, 0))
    assert together < 0.3 < 1 < apart


def test_denoising_comes_closer_to_the_truth():
    clean = 3 * np.sin(np.cumsum(0.15 + red_noise(3000, 0.95) / 100))
    repair = smooth(clean + red_noise(3000, 0, 1) / 2, denoise=True)
    assert np.std(repair.values[:, 0] - clean) < 0.3
    assert 0.88 < np.mean((repair.low[:, 0] <= clean) & (clean <= repair.high[:, 0])) < 0.995


def test_the_baseline_knows_nothing_of_the_future():
    values = waves([1.3], 14, channels=2)
    values[:5, 0] = values[400:410] = np.nan
    said = baseline.forecast(values, 10, 50)
    assert np.nanstd(said[300:-10] - values[310:]) < 0.15
    for cut in (99, 100, 101, 450):
        other = np.vstack([values[:cut], 5 - values[cut:]])
        np.testing.assert_array_equal(baseline.forecast(other, 10, 50)[:cut], said[:cut])


AWKWARD = {
    "flat": np.full(900, 9.81),
    "zero": np.zeros(900),
    "line": np.arange(900.0),
    "sine": np.sin(np.arange(900) / 3),
    "two values": np.arange(900.0) % 2,
    "step": np.arange(900.0) // 700,
    "tiny": 1e-60 * np.sin(np.arange(900) / 9),
    "offset": 1e9 + np.sin(np.arange(900) / 9),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("rows", [60, 900])
def test_exact_shapes_are_filled_exactly(name, rows):
    series = AWKWARD[name][:rows]
    cut = series.copy()
    cut[30:33] = np.nan
    repair = smooth(np.column_stack([cut, cut * np.nan]), forecast=3)
    json.dumps(repair.summary(), allow_nan=False)
    assert np.abs(repair.values[:, 0] - series).max() <= 0.01 * np.ptp(series) + 1e-9 * series[0]
    assert repair.skipped == ["x2"]


def test_gaps_at_the_ends_and_everywhere_are_filled():
    values = waves([1.3], 30)
    cut = np.where(np.random.default_rng(0).random(values.shape) < 0.3, np.nan, values)
    cut[:8] = cut[-8:] = np.nan
    repair = smooth(cut)
    assert np.abs(repair.values - values).max() < 0.4
    assert 0.9 < ((repair.low < values) & (values < repair.high))[repair.filled].mean() < 0.99


def test_what_cannot_be_modelled_is_refused():
    series = red_noise(40)
    for values, options, words in [
        (series[:9], {}, "at least 10"),
        (series * np.nan, {}, "no channel"),
        (series * 1e200, {}, "rescale"),
        (series, {"holdout": 35}, "too few to fit"),
        (series, {"forecast": 10**9}, "100,000"),
        (series, {"choices": Choices(log=True)}, "above 0"),
        (series, {"choices": Choices(period=1)}, "at least 2"),
        (series, {"choices": Choices(period=np.nan)}, "at least 2"),
        (series, {"choices": Choices(period=100)}, "period"),
        (series, {"choices": Choices(ar=30)}, "too few unbroken"),
        (series, {"choices": Choices(ar=-1)}, "from 0 to 64"),
        (series, {"choices": Choices(variances=(-1, 1))}, "not negative"),
    ]:
        with pytest.raises(ModecastError, match=words):
            smooth(values, **options)


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_command_repairs_empty_cells_and_lost_rows(tmp_path):
    values = np.column_stack([np.arange(-100, 400) / 50, waves([1.3], 10, channels=2)])
    cut = values.copy()
    cut[300:305, 1] = np.nan
    file = write_csv(tmp_path / "in.csv", ["t", "ax", "ay"], np.delete(cut, range(50, 60), axis=0))
    out, plot = tmp_path / "out.csv", tmp_path / "out.svg"
    result = modecast(
        "smooth", file, "--out", out, "--plot", plot, "--forecast", "0.1s", "--json", "--jobs", 2
    )
    assert json.loads(result.stdout)["filled"] == 25
    rows = read(out)
    assert len(rows) == 505 and float(rows[-1]["t"]) == pytest.approx(8.08)
    written = np.array([[float(row[key]) for key in ("t", "ax", "ay")] for row in rows[:500]])
    marked = np.array([[0, int(row["ax_filled"]), int(row["ay_filled"])] for row in rows[:500]])
    cut[50:60, 1:] = np.nan
    assert (marked == np.isnan(cut)).all()
    assert written[:, 0] == pytest.approx(values[:, 0])
    assert np.abs(written - values).max() < 0.25
    assert ((written == values) | (marked == 1))[:, 1:].all()
    assert b"<svg" in plot.read_bytes()


@pytest.mark.parametrize(
    "stamps",
    [
        [f"{1990 + month // 12}-{1 + month % 12:02}" for month in range(40)],
        [f"{1 + day % 31:02}/{7 + day // 31:02}/2020" for day in range(40)],
        [f"2020-01-01 10:00:{second:02}" for second in range(40)],
        [str(year) for year in range(1950, 1990)],
    ],
)
def test_added_rows_are_dated_like_the_others(tmp_path, stamps):
    lines = [f"{stamp},{row % 5 + row},=a" for row, stamp in enumerate(stamps)]
    header = "year" if stamps[0] == "1950" else "date"
    file, out = tmp_path / "in.csv", tmp_path / "out.csv"
    file.write_text("\n".join([f"{header},y,label", *lines[:20], *lines[22:38]]))
    result = CliRunner().invoke(main, ["smooth", str(file), "--out", str(out), "--forecast", "2"])
    assert "Missing values filled: 2" in result.output
    assert [row[header] for row in read(out)] == stamps
    assert read(out)[0]["label"] == "'=a"
