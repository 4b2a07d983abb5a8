import numpy as np
import pytest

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
