"""The accuracy that the docs state, on recordings that are not in this repository."""

from statistics import fmean, geometric_mean

import numpy as np
import pytest

from accuracy import (
    IMU_ROWS,
    PUBLISHED,
    SMALL_BYTES,
    imu_figures,
    regime_figures,
    rmse_as_published,
    small_figures,
)
from support import DATA, load, needs_data, replay, scores

pytestmark = needs_data
IMU_FILES = sorted(DATA.glob("imu/*"))


def shares_of_published(name):
    return np.divide(rmse_as_published(DATA, name)["modecast"], PUBLISHED[name]["ModePlait"])


@pytest.mark.parametrize(("horizon", "limit"), [("0.1s", 0.66), ("0.5s", 0.775), ("1s", 0.85)])
def test_imu_score_and_coverage(horizon, limit):
    files = imu_figures(DATA, horizon)
    assert geometric_mean(file["score"] for file in files) <= limit
    assert max(file["score"] for file in files) <= 1.0
    assert all(0.87 <= file["coverage"] <= 0.93 for file in files)


@pytest.mark.parametrize(("horizon", "limit"), [("0.1s", 0.78), ("0.5s", 0.83), ("1s", 0.90)])
def test_imu_score_of_dmd_alone(horizon, limit):
    assert geometric_mean(file["score"] for file in imu_figures(DATA, horizon, "dmd")) <= limit


@pytest.mark.parametrize("horizon", ["0.1s", "0.5s", "1s"])
def test_the_small_setting_loses_little(horizon):
    small, default = (
        geometric_mean(file["score"] for file in small_figures(DATA, horizon, memory))
        for memory in (SMALL_BYTES, None)
    )
    assert small <= 1.08 * default


def test_motion_capture_against_published():
    shares = [*shares_of_published("mocap/chicken_dance"), *shares_of_published("mocap/exercise")]
    assert max(shares) <= 0.70
    assert geometric_mean(shares) <= 0.35


def test_google_trends_against_published():
    assert max(shares_of_published("series/google_trends_beer")) <= 0.85


def test_regimes_follow_activity_labels():
    files = regime_figures(DATA, "0.5s")
    assert fmean(file["agreement"] for file in files) >= 0.85
    assert all(file["regime_switches"] <= 3 * file["label_changes"] for file in files)


@pytest.mark.parametrize("path", IMU_FILES, ids=lambda path: path.name)
def test_micropython_matches_numpy(path):
    values, rate, _ = load(path)
    values, horizon = values[:IMU_ROWS], round(rate / 2)
    here, there = (replay(values, horizon, rate, runtime) for runtime in ("numpy", "micropython"))
    expected = scores(values, here, horizon, rate).score
    assert scores(values, there, horizon, rate).score == pytest.approx(expected, rel=0.01)
    assert np.mean(here.regime == there.regime) >= 0.98
