import numpy as np
import pytest
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

from modecast import kalman


def test_filtering_equals_conditioning_the_joint_gaussian():
    transition = np.array([[1.6, -0.8], [1, 0]])
    noise, observed = np.diag([1.0, 0.0]), {2: 1.5, 5: -0.7}
    mean, covariance = np.zeros(2), np.zeros((2, 2))
    for step in range(6):
        mean = transition @ mean
        kalman.predict(covariance, transition, noise)
        if step in observed:
            kalman.correct(mean, covariance, observed[step], 0.3)

    # Each value as a sum of the six shocks.
    impulse = [np.linalg.matrix_power(transition, lag)[0, 0] for lag in range(6)]
    shocks = np.array([[impulse[i - j] if i >= j else 0 for j in range(6)] for i in range(6)])
    joint, seen, state = shocks @ shocks.T, list(observed), [5, 4]
    gain = joint[np.ix_(state, seen)] @ np.linalg.inv(joint[np.ix_(seen, seen)] + 0.3 * np.eye(2))
    assert mean == pytest.approx(gain @ list(observed.values()))
    expected = joint[np.ix_(state, state)] - gain @ joint[np.ix_(seen, state)]
    assert covariance == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_the_filter_agrees_with_statsmodels_across_missing_values(seed):
    random, size = np.random.default_rng(seed), 1 + seed % 4
    transition = random.normal(size=(size, size))
    transition *= 0.98 / np.abs(np.linalg.eigvals(transition)).max()
    root = random.normal(size=(size, size))
    shocks, noise = root @ root.T, random.uniform(0.01, 2)
    observed = np.where(random.random(200) < 0.3, np.nan, random.normal(0, 3, 200))
    observed[50:80] = np.nan
    mean, covariance = random.normal(size=size), np.eye(size)

    reference = KalmanFilter(
        1,
        size,
        design=np.eye(1, size),
        obs_cov=[[noise]],
        transition=transition,
        selection=np.eye(size),
        state_cov=shocks,
    )
    reference.bind(observed)
    reference.initialize_known(mean.copy(), covariance.copy())
    expected = reference.filter()

    for row, value in enumerate(observed):
        if not np.isnan(value):
            kalman.correct(mean, covariance, value, noise)
        assert mean == pytest.approx(expected.filtered_state[:, row], abs=1e-8)
        assert covariance == pytest.approx(expected.filtered_state_cov[..., row], abs=1e-8)
        mean = transition @ mean
        kalman.predict(covariance, transition, shocks)
