"""Set up statsmodels' Kalman filter and smoother."""

from dataclasses import dataclass

import numpy as np
from statsmodels.tsa.statespace.kalman_smoother import (
    SMOOTHER_STATE,
    SMOOTHER_STATE_COV,
    KalmanSmoother,
    SmootherResults,
)

State = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class System:
    """x' = transition x + N(0, shocks), and y = design x + N(0, noise)."""

    transition: np.ndarray
    shocks: np.ndarray
    design: np.ndarray
    noise: np.ndarray

    def bind(self, observed: np.ndarray, initial: State) -> KalmanSmoother:
        """`initial` is the state's mean and covariance at the first row, before it is seen."""
        size = len(self.transition)
        # Naming the few states that take a shock spares the smoother most of its work on them.
        shocked = np.flatnonzero(np.diag(self.shocks) > 0) if self.shocks.any() else np.arange(1)
        smoother = KalmanSmoother(len(self.design), size, len(shocked))
        smoother.bind(np.array(observed.reshape(len(observed), -1), order="C"))
        smoother["transition"], smoother["design"] = self.transition, self.design
        smoother["selection"], smoother["obs_cov"] = np.eye(size)[:, shocked], self.noise
        smoother["state_cov"] = self.shocks[np.ix_(shocked, shocked)]
        smoother.initialize_known(*initial)
        return smoother

    def smooth(self, observed: np.ndarray, initial: State) -> SmootherResults:
        smoother = self.bind(observed, initial)
        smoother.smoother_output = SMOOTHER_STATE | SMOOTHER_STATE_COV
        smoother.memory_no_filtered = True
        return smoother.smooth()


def companion(coefficients: np.ndarray) -> np.ndarray:
    """The transition of an autoregression, given a row of coefficients for each channel."""
    channels, size = coefficients.shape
    return np.vstack([coefficients, np.eye(size - channels, size)])


def stabilised(coefficients: np.ndarray, radius: float) -> np.ndarray:
    """The autoregression, damped until none of its roots is larger than `radius`."""
    channels, size = coefficients.shape
    largest = np.abs(np.linalg.eigvals(companion(coefficients))).max()
    return coefficients * (radius / max(largest, radius)) ** (1 + np.arange(size) // channels)


def lagged(values: np.ndarray, order: int) -> np.ndarray:
    """For each row from `order` on: its values, then those of the `order` rows before it."""
    return np.column_stack([values[order - lag : len(values) - lag] for lag in range(order + 1)])
