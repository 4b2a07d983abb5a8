"""Signals, recordings and shortcuts that the tests share."""

import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from modecast.plan import Plan
from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.models.files import ModelFile
from modecast_host.models.fitting import fit_model
from modecast_host.models.takes import Take
from modecast_host.recording import Recording
from modecast_host.scoring import Scorer
from modecast_host.simulation.forecasts import Forecasts
from modecast_host.simulation.runtimes import replay_on

CHANNELS = ["ax", "ay", "az", "gx", "gy", "gz"]
ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"the recordings in {DATA} are absent")


@cache
def load(path):
    """A recording's values, rate and labels."""
    recording = Recording(path)
    chunks = list(recording.chunks())
    values = np.concatenate([chunk.values for chunk in chunks])
    values.setflags(write=False)
    labels = np.array([label for chunk in chunks for label in chunk.labels or []])
    return values, recording.rate, labels


def exercises(start=0, stop=None):
    """The bundled recording: 6 channels at 50 Hz."""
    return load(DEMO_RECORDING)[0][start:stop].copy()


def exercise_halves():
    """For each of the bundled exercises, its first and its second half."""
    values, _, labels = load(DEMO_RECORDING)
    return {str(name): np.array_split(values[labels == name], 2) for name in dict.fromkeys(labels)}


def waves(frequencies, seconds, rate=50, channels=3, noise=0.05, seed=0, amplitude=1.0):
    random = np.random.default_rng(seed)
    t = np.arange(round(seconds * rate))[:, None] / rate
    signal = sum(
        np.sin(2 * np.pi * frequency * t + random.uniform(0, 6, channels)) * 0.6**index
        for index, frequency in enumerate(frequencies)
    )
    return amplitude * signal + noise * random.normal(size=(len(t), channels))


def replay(values, horizon=25, rate=50, runtime="numpy", **options):
    settings = {"channels": values.shape[1], "horizon": horizon, "rate": rate, **options}
    names = ModelFile.parse("", options["model"]).header["names"] if "model" in options else None
    with replay_on(runtime, settings) as player:
        return Forecasts.from_replay(player.run(values), names)


def fit(values, labels=None, horizon=25, rate=50):
    plan = Plan(values.shape[1], horizon, rate)
    return fit_model([Take(values, labels)], CHANNELS[: plan.channels], plan)[0]


def start_error(values, model):
    """The error over the first 10 s, from a model or from a cold start."""
    values = values[:525]
    return rmse(values, replay(values, **({"model": model.data} if model else {})), 25)


def scores(values, said, horizon=25, rate=50):
    scorer = Scorer(values.shape[1], horizon, rate)
    scorer.add(values, said.forecast, said.spread)
    return scorer.scores()


def rmse(values, said, start, stop=None, horizon=25):
    """Of the forecasts for rows `start` to `stop`, in standard deviations of those rows."""
    truth = values[start:stop]
    errors = said.forecast[start - horizon :][: len(truth)] - truth
    return float(np.sqrt(np.mean((errors / truth.std(axis=0)) ** 2)))


def modecast(*arguments, **options):
    command = [sys.executable, "-m", "modecast_host", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200, **options)


def assert_refused(result, *words):
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    for word in words:
        assert word in result.stderr
