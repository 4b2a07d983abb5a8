"""The accuracy that the docs state, on recordings that are not in this repository."""

import numpy as np
import pytest

from support import DATA, load, needs_data, replay, scores

pytestmark = needs_data
IMU_FILES = sorted(DATA.glob("imu/*"))
# ModePlait (KDD 2025), table 3: RMSE at 6, 11 and 16 samples ahead.
PUBLISHED = {
    "mocap/chicken_dance": (0.353, 0.511, 0.653),
    "mocap/exercise": (0.309, 0.501, 0.687),
    "series/google_trends_beer": (0.573, 0.620, 0.646),
}


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def imu_scores(seconds, **options):
    for path in IMU_FILES:
        values, rate, _ = load(path)
        values, horizon = values[:12_000], round(rate * seconds)
        yield scores(values, replay(values, horizon, rate, **options), horizon, rate)


def shares_of_published(name):
    values = load(DATA / f"{name}.csv")[0]
    start = len(values) // 3
    for horizon, published in zip((6, 11, 16), PUBLISHED[name], strict=True):
        errors = replay(values, horizon, 1).forecast[start - horizon : -horizon] - values[start:]
        yield np.sqrt(np.mean((errors / values.std(axis=0)) ** 2)) / published


@pytest.mark.parametrize(("seconds", "limit"), [(0.1, 0.66), (0.5, 0.78), (1, 0.85)])
def test_imu_score_and_coverage(seconds, limit):
    results = list(imu_scores(seconds))
    assert geometric_mean([result.score for result in results]) <= limit
    assert max(result.score for result in results) <= 1.01
    assert all(0.87 <= result.coverage <= 0.93 for result in results)


@pytest.mark.parametrize(("seconds", "limit"), [(0.1, 0.78), (0.5, 0.83), (1, 0.90)])
def test_imu_score_of_dmd_alone(seconds, limit):
    assert geometric_mean([result.score for result in imu_scores(seconds, experts="dmd")]) <= limit


def test_motion_capture_against_published():
    shares = [*shares_of_published("mocap/chicken_dance"), *shares_of_published("mocap/exercise")]
    assert max(shares) <= 0.70
    assert geometric_mean(shares) <= 0.38


def test_google_trends_against_published():
    assert max(shares_of_published("series/google_trends_beer")) <= 0.85


def test_regimes_follow_activity_labels():
    from sklearn.metrics import adjusted_mutual_info_score

    agreement = []
    for name in (
        "fan_speeds",
        "wrist_exercises_s01",
        "wrist_activities_p09",
        "wrist_activities_p10",
    ):
        values, rate, labels = load(DATA / f"imu/{name}.csv.gz")
        regime = replay(values, round(rate / 2), rate).regime
        rows = np.arange(len(labels))
        began = np.maximum.accumulate(np.where(labels != np.roll(labels, 1), rows, 0))
        kept = (labels != "") & (np.char.find(labels, "_to_") < 0) & (rows - began >= 2 * rate)
        agreement.append(adjusted_mutual_info_score(labels[kept], regime[kept]))
        changes = np.count_nonzero(labels[kept][1:] != labels[kept][:-1])
        assert np.count_nonzero(np.diff(regime)) <= 3 * changes
    assert np.mean(agreement) >= 0.78


@pytest.mark.parametrize("path", IMU_FILES, ids=lambda path: path.name)
def test_micropython_matches_numpy(path):
    values, rate, _ = load(path)
    values, horizon = values[:12_000], round(rate / 2)
    here, there = (replay(values, horizon, rate, runtime) for runtime in ("numpy", "micropython"))
    expected = scores(values, here, horizon, rate).score
    assert scores(values, there, horizon, rate).score == pytest.approx(expected, rel=0.01)
    assert np.mean(here.regime == there.regime) >= 0.98
