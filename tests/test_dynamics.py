import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from modecast_host.dynamics import analyze, cross_map, embed, figures, multiview, simplex, smap
from modecast_host.dynamics.neighbours import Neighbours, find_neighbours
from modecast_host.errors import ModecastError
from support import DATA, assert_refused, exercises, load, modecast, needs_data
from systems import coupled_maps, red_noise, shared_rhythm, tent_map, write_csv

HALVES = {"library": slice(300), "rows": slice(300, None)}


@pytest.fixture(scope="module")
def kedm():
    return pytest.importorskip("kedm", reason="kEDM has no wheel for this platform")


def noisy_maps():
    return coupled_maps(600) + np.random.default_rng(0).normal(0, 0.02, (600, 2))


def second_half(dimension, lag):
    """kEDM takes the halves as two series, so no embedding reaches from one into the other."""
    return {**HALVES, "lag": lag, "segments": np.arange(600) // 300, "dimension": dimension}


@pytest.mark.parametrize(("dimension", "lag", "horizon"), [(1, 1, 1), (2, 1, 1), (4, 2, 3)])
def test_simplex_agrees_with_kedm(kedm, dimension, lag, horizon):
    x = noisy_maps()[:, 0]
    ours = simplex(x, horizon=horizon, **second_half(dimension, lag))
    theirs = kedm.eval_simplex(x[:300], x[300:], E=dimension, tau=lag, Tp=horizon)
    assert ours.skill == pytest.approx(theirs, abs=1e-3)


def test_multivariate_simplex_agrees_with_kedm(kedm):
    both = noisy_maps()
    ours = simplex(both, 1, target=both[:, 1], **HALVES, segments=np.arange(600) // 300)
    theirs = kedm.simplex(both[:300], both[300:], target=both[:300, 1], E=1, Tp=1)
    # kEDM takes E + 1 neighbours however many channels there are, so here one fewer.
    points = embed(both, 1)
    found = find_neighbours(points, np.arange(299), ours.rows, 0)
    assert found.project(both[1:, 1]) == pytest.approx(ours.predicted)
    fewer = Neighbours(found.rows, found.nearest[:, :2], found.weights[:, :2])
    assert fewer.project(both[1:, 1]) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("theta", [0, 0.5, 2, 8])
@pytest.mark.parametrize(("dimension", "lag", "horizon"), [(2, 1, 1), (3, 2, 2)])
def test_smap_agrees_with_kedm(kedm, theta, dimension, lag, horizon):
    x = noisy_maps()[:, 0].astype(np.float32)
    ours = smap(x, theta=theta, horizon=horizon, **second_half(dimension, lag))
    theirs = kedm.smap(
        x[:300], x[300:], target=x[:300], E=dimension, tau=lag, Tp=horizon, theta=theta
    )
    assert ours.predicted == pytest.approx(theirs, abs=1e-4)
    if theta:  # At 0, kEDM keeps each point in its own fit.
        left_out = kedm.eval_smap(x, x, E=dimension, tau=lag, Tp=horizon, theta=theta)
        skill = smap(x, dimension, theta, lag=lag, horizon=horizon).skill
        assert skill == pytest.approx(left_out, abs=1e-3)


@pytest.mark.parametrize(("dimension", "lag"), [(2, 1), (3, 2)])
def test_cross_mapping_agrees_with_kedm(kedm, dimension, lag):
    x, y = noisy_maps().T.copy()
    for cause, effect in ((x, y), (y, x)):
        [theirs] = kedm.ccm(effect, cause, lib_sizes=[len(x)], E=dimension, tau=lag, seed=1)
        assert cross_map(cause, effect, dimension, lag=lag).skill == pytest.approx(theirs, abs=1e-3)


def test_smap_coefficients_are_the_local_slope():
    x = tent_map(800)
    fit = smap(x, 1, 30)
    away = np.abs(x[fit.rows] - 0.5) > 0.15
    slopes = np.where(x[fit.rows] < 0.5, 1.99, -1.99)
    assert fit.coefficients[away, 1] == pytest.approx(slopes[away], abs=0.02)


@given(st.integers(0, 99), st.integers(1, 4), st.integers(0, 40))
def test_neighbours_are_the_nearest_outside_the_exclusion_radius(seed, dimension, exclusion):
    points = np.random.default_rng(seed).normal(size=(120, dimension)).cumsum(axis=0)
    rows = np.arange(120)
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    distance[np.abs(rows[:, None] - rows) <= exclusion] = np.inf
    found = find_neighbours(points, rows, rows, exclusion)
    assert (found.nearest == distance.argsort(axis=1)[:, : dimension + 1]).all()


def test_neighbours_in_time_do_not_fake_skill():
    x = gaussian_filter1d(np.random.default_rng(0).normal(size=4000), 10)
    assert simplex(x, 8, lag=10, horizon=100).skill > 0.9
    reach = analyze(x, dimension=8).channels["x1"].reach
    assert max(skill for h, skill in zip(reach.horizons, reach.skill, strict=True) if h > 80) < 0.3


def test_nothing_reaches_across_a_segment_or_through_a_missing_value():
    x = np.arange(12.0)
    x[9] = np.nan
    points = embed(x, 2, 2, segments=np.arange(12) // 6)
    assert points[np.isfinite(points).all(axis=1), 0].tolist() == [2, 3, 4, 5, 8, 10]


def test_splits_keep_joins_from_spoiling_the_skill():
    x = np.concatenate([tent_map(30, seed)[-6:] for seed in range(100)])
    whole, split = (analyze(x, splits=at).channels["x1"] for at in ((), range(0, 600, 6)))
    assert max(whole.skill_by_dimension.values()) < 0.9 < 0.99 < split.skill_by_dimension[1]


def test_other_channels_add_skill():
    driver = red_noise(800, 0.0)
    values = np.column_stack([driver, np.roll(driver, 1) + red_noise(800, 0.0, 1) / 10])
    skills = analyze(values).embeddings["x2"]
    assert skills["univariate"] < 0.2 and min(skills["multivariate"], skills["multiview"]) > 0.9
    assert multiview(values)[0].skill < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_the_tent_map_is_nonlinear_and_red_noise_is_linear(seed):
    values = np.column_stack([tent_map(500, seed), red_noise(500, 0.8, seed)])
    values[np.random.default_rng(seed).random(values.shape) < 0.03] = np.nan
    channels = analyze(values, ["tent", "noise"]).summary()["channels"]
    assert channels["tent"]["nonlinear"] and not channels["noise"]["nonlinear"]
    assert channels["tent"]["embedding_dimension"] <= 2
    assert 4 <= channels["tent"]["useful_horizon"] <= 12


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("coupling", "growth"), [(0.1, (3.8, 3.5)), (0.32, (3.7, 3.7))])
def test_one_way_coupling_is_found_one_way(seed, coupling, growth):
    assert analyze(coupled_maps(500, coupling, growth, seed=seed), "xy").causes == [("x", "y")]


def test_a_shared_rhythm_is_rarely_called_a_cause():
    analyses = [analyze(shared_rhythm(300, 12 + seed / 7, seed=seed)) for seed in range(20)]
    # Convergence alone would be fooled most of the time.
    assert sum(one.links["x1", "x2"].converges for one in analyses) >= 15
    assert sum(bool(one.causes) for one in analyses) <= 2


def test_a_cause_is_found_under_a_shared_rhythm():
    values = shared_rhythm(800, noise=0)
    driver = red_noise(800, 0.0)
    values += 0.5 * np.column_stack([driver, np.roll(driver, 1) + red_noise(800, 0.0, 1) / 3])
    assert analyze(values).causes == [("x1", "x2")]


@pytest.mark.parametrize("delay", [1, 3])
def test_a_delayed_copy_is_the_effect(delay):
    x = red_noise(800, 0.7)
    values = np.column_stack([x, np.roll(x, delay) + red_noise(800, 0.5, 1) / 2])
    assert analyze(values).causes == [("x1", "x2")]


def test_two_way_coupling_is_found_both_ways():
    assert len(analyze(coupled_maps(1000, 0.1, (3.8, 3.7), back=0.1)).causes) == 2


def test_the_advice_drops_noise_copies_and_dead_channels():
    x = tent_map(400)
    values = np.column_stack([x, 3 - 2 * x, red_noise(400, 0.0), np.ones(400), x * np.nan])
    advice = analyze(values, ["x", "copy", "noise", "flat", "empty"]).advice()
    assert advice["keep"] == ["x"]
    assert advice["drop"]["copy"] == "repeats x"
    assert set(advice["drop"]) == {"copy", "noise", "flat", "empty"}


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_units_do_not_matter(scale):
    values = coupled_maps(200)
    plain, scaled = (analyze(one).links["x1", "x2"] for one in (values, (values + 5) * scale))
    assert scaled.skill == pytest.approx(plain.skill)


AWKWARD = {
    "line": np.arange(200.0),
    "sine": np.sin(np.arange(200) / 3),
    "two values": np.arange(200) % 2,
    "spike": np.eye(200)[77],
    "step": np.arange(200) // 100,
    "every other": np.where(np.arange(200) % 2, np.nan, red_noise(200)),
    "late": np.where(np.arange(200) < 165, np.nan, red_noise(200)),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_channels_give_finite_figures_and_no_cause(name):
    summary = analyze(np.column_stack([AWKWARD[name], tent_map(200)])).summary()
    json.dumps(summary, allow_nan=False)
    assert summary["causes"] == []
    assert summary["channels"]["x2"]["nonlinear"]


def test_what_cannot_be_analysed_is_refused():
    for values, options, words in [
        (tent_map(29), {}, "at least 30"),
        (np.ones(100), {}, "does not vary"),
        (tent_map(100), {"exclusion": 100}, "exclusion radius"),
        (tent_map(100), {"lag": 100}, "too few complete rows"),
        (tent_map(100), {"splits": [100]}, "cannot split"),
        (np.zeros(1_000_001), {}, "limit"),
    ]:
        with pytest.raises(ModecastError, match=words):
            analyze(values, **options)


def test_an_exercise_is_predictable_for_over_half_a_second():
    analysis = analyze(exercises(1400, 3600), rate=50)
    assert analysis.advice()["horizon_seconds"] > 0.5
    assert len(figures(analysis)) == 6


@needs_data
@pytest.mark.parametrize("name", ["edm_tent_map", "edm_tent_map_noise"])
def test_the_published_tent_maps_are_nonlinear(name):
    [channel] = analyze(load(DATA / "series" / f"{name}.csv")[0]).summary()["channels"].values()
    assert channel["nonlinear"] and 2 <= channel["embedding_dimension"] <= 4


@needs_data
def test_a_rising_seasonal_series_is_predictable():
    analysis = analyze(load(DATA / "series" / "air_passengers.csv")[0])
    assert analysis.channels["x1"].channel.detrended and analysis.advice()["horizon"] >= 12


def test_the_command(tmp_path):
    file = write_csv(tmp_path / "maps.csv", ["x", "$y^$"], coupled_maps(400))
    figures = json.loads(modecast("analyze", file, "--json", "--plot", tmp_path / "a.png").stdout)
    assert figures["causes"] == [["x", "$y^$"]]
    assert figures["channels"]["x"]["nonlinear"] is True
    assert figures["channels"]["x"]["embedding_dimension"] == 1
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    text = modecast("analyze", file, "--split", 200).stdout
    assert "x drives $y^$" in text and text.splitlines()[-1].startswith("Advice: forecast up to")
    assert_refused(modecast("analyze", file, "--split-at-labels"), "no label column")
