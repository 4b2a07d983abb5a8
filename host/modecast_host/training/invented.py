"""Made-up motion, mixed into training so that a few recordings are not learnt by heart."""

import numpy as np

from modecast.covariates import step_samples

from .corpus import Series
from .structure import Structure
from .traces import Episode

_RATES = (50.0, 50.0, 64.0, 100.0)
_MAX_SECONDS_AHEAD = 4


def invented_episodes(like: Series, structure: Structure, count: int, seed: int) -> list[Episode]:
    """With the horizon of `like`. None for a stream that is too slow to be motion."""
    plan, random = like.plan, np.random.default_rng([seed, 1])
    if plan.stride == 1 or plan.horizon / plan.rate > _MAX_SECONDS_AHEAD:
        return []
    seconds = structure.episode_steps * step_samples(plan) / plan.pace
    return [invented_episode(seconds, plan.horizon / plan.pace, random) for _ in range(count)]


def invented_episode(seconds: float, seconds_ahead: float, random: np.random.Generator) -> Episode:
    """A few motions in turn, each a mixture of rhythms, sways and noise."""
    rate, channels = random.choice(_RATES), random.choice([3, 6])
    rows = round((seconds + seconds_ahead) * rate)
    values, times = _motion(rows, channels, rate, random), np.arange(rows)[:, None] / rate
    # The first three are accelerations, in which a change of posture lasts.
    feels_gravity = np.arange(channels) < 3
    for moment in np.sort(random.uniform(0, seconds, random.poisson(1.5))):
        fade = np.clip((times - moment) / _between(0.05, 2, random), 0, 1)
        following = _motion(rows, channels, rate, random) * _between(0.1, 10, random)
        following += random.normal(size=channels) * _between(0.3, 10, random) * feels_gravity
        values += fade * (following - values)
    wander = np.cumsum(random.normal(size=(rows, channels)), axis=0) / np.sqrt(rate)
    values += wander * _between(0.003, 1, random) * feels_gravity
    posture = random.normal(size=channels) * _between(1, 30, random) * feels_gravity
    return Episode(values + posture, float(rate), max(1, round(seconds_ahead * rate)))


def _motion(rows: int, channels: int, rate: float, random: np.random.Generator) -> np.ndarray:
    def sway(hertz: float, width: float, count: int) -> np.ndarray:
        """Noise in a band, with unit variance."""
        frequencies = np.fft.rfftfreq(2 * rows, 1 / rate)[:, None]
        shape = 1 / (1 + ((frequencies - hertz) / width) ** 2)
        spectrum = np.fft.rfft(random.normal(size=(2 * rows, count)), axis=0) * shape
        noise = np.fft.irfft(spectrum, axis=0)[:rows]
        return noise / np.sqrt((noise**2).mean(axis=0))

    def sizes(low: float, high: float) -> np.ndarray:
        return _between(low, high, random) * np.exp(0.5 * random.normal(size=channels))

    tempo = _between(0.25, 3 if random.random() < 0.7 else 20, random)
    tempo = tempo * np.exp(_between(0.002, 0.15, random) * sway(0, 0.3, 1))
    phase = 2 * np.pi * np.cumsum(tempo, axis=0) / rate
    fall = random.uniform(0.3, 0.9)
    rhythm = sum(
        fall**k * random.normal(size=channels) * np.sin((k + 1) * phase + offsets)
        for k, offsets in enumerate(random.uniform(0, 7, (random.integers(1, 7), channels)))
    )
    values = rhythm * (random.random() < 0.7)
    values += sizes(0.03, 1) * sway(_between(0.2, 10, random), _between(0.1, 3, random), channels)
    values += sizes(0.02, 1) * sway(0, _between(0.03, 1, random), channels)
    values += sizes(0.02, 1) * random.normal(size=(rows, channels))
    return values * np.exp(_between(0.03, 1, random) * sway(0, 0.2, 1))


def _between(low: float, high: float, random: np.random.Generator) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))
