"""A small Kalman filter whose first state is the one observed. Both steps work in place."""

from .arrays import Array, dot, store


def predict(covariance: Array, transition: Array, noise: Array) -> None:
    """Advance the covariance one step. The caller advances the mean, by its own fuller model."""
    store(covariance, dot(dot(transition, covariance), transition.T))
    covariance += noise


def correct(mean: Array, covariance: Array, observed: float, noise: float) -> None:
    """Take in an observation of the first state, which has variance `noise`."""
    first = covariance[0:1].copy()
    gain = first.T * (1 / (float(first[0, 0]) + noise))
    mean += gain[:, 0] * (observed - float(mean[0]))
    covariance -= dot(gain, first)
