import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_recordings import save_recording
from modecast.plan import Plan
from modecast_host import ModecastError, tune
from modecast_host.settings import forecaster_options
from modecast_host.tuning.budget import Budget, instructions_per_sample
from modecast_host.tuning.candidates import candidates
from support import ROOT, modecast


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, 2))


def long_cycle(rows):
    """It repeats every 900 samples, which is beyond the default ring."""
    return np.resize(np.cumsum(noise(900), axis=0) % 7, (rows, 2))


def test_a_real_gain_is_taken_and_simulate_reads_it(tmp_path):
    recording, settings = save_recording(tmp_path / "a.csv", long_cycle(5000)), tmp_path / "s.json"
    tuning = json.loads(modecast("tune", recording, "--out", settings, "--json", "-j1").stdout)
    assert tuning["candidates"][tuning["chosen"]]["reach"] > 900
    assert forecaster_options(settings) == tuning["settings"]

    def score(*options):
        result = modecast("simulate", recording, "--horizon", "0.5s", "--json", *options)
        return json.loads(result.stdout)["score"]

    assert score("--settings", settings) < 0.9 * score()


def test_noise_keeps_the_defaults():
    assert tune(noise(3000), 25, 50)["settings"] == {}


def test_a_gain_that_ends_keeps_the_defaults_and_later_rows_do_not_choose():
    lasting = tune(long_cycle(5000), 25, 50)
    ending = tune(np.concatenate([long_cycle(2500), 3.5 + 2 * noise(2500, seed=1)]), 25, 50)
    early = [[each["early_score"] for each in run["candidates"]] for run in (lasting, ending)]
    assert early[0] == early[1]
    assert ending["best_early"] == lasting["chosen"] != 0
    assert ending["settings"] == {}


@given(
    channels=st.integers(1, 24),
    horizon=st.integers(1, 400),
    rate=st.sampled_from([1, 25, 50, 104, 400]),
    memory=st.none() | st.integers(10_000, 200_000),
    mhz=st.none() | st.floats(10, 600),
)
def test_every_candidate_is_within_the_budget(channels, horizon, rate, memory, mhz):
    job, budget = {"channels": channels, "horizon": horizon, "rate": rate}, Budget(memory, mhz)
    try:
        found = candidates(job, budget)
    except ModecastError:
        assert budget.objection(Plan(**job, experts="dmd"))
        return
    assert (found[0].options == {}) == (budget.objection(Plan(**job)) is None)
    for candidate in found:
        plan = Plan(**job, **candidate.options)
        assert (plan.lags, plan.regimes) == (candidate.plan.lags, candidate.plan.regimes)
        assert plan.state_bytes <= (memory or np.inf)
        assert instructions_per_sample(plan) * 1.5 * rate <= 0.5e6 * (mhz or np.inf)


@pytest.mark.parametrize(
    ("budget", "cause"), [({"memory": 5000}, "bytes, over the 5,000"), ({"mhz": 2}, "of 2 MHz")]
)
def test_an_impossible_budget_says_what_is_needed(budget, cause):
    with pytest.raises(ModecastError, match=cause):
        tune(noise(3000), 25, 50, **budget)


def test_version_1_still_reads_and_options_override_it():
    sample = ROOT / "tests" / "samples" / "settings_v1.json"
    assert forecaster_options(sample, memory=None) == {"memory": 82812, "experts": "all"}
    assert forecaster_options(sample, experts="dmd")["experts"] == "dmd"


def test_null_is_the_default_and_a_whole_number_may_have_a_point(tmp_path):
    path = tmp_path / "s.json"
    path.write_text('{"modecast_settings": 1, "forecaster": {"memory": 5e4, "experts": null}}')
    assert repr(forecaster_options(path)) == "{'memory': 50000}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a settings file"),
        ("[" * 5000, "not a settings file"),
        ('{"modecast_settings": 2}', "upgrade"),
        ('{"modecast_settings": 1, "forecaster": {"speed": 1}}', "unknown setting"),
        ('{"modecast_settings": 1, "forecaster": {"memory": "big"}}', "memory cannot be"),
        ('{"modecast_settings": 1, "forecaster": {"experts": "DMD"}}', "experts cannot be"),
        ('{"modecast_settings": 1,\n}', "line 2"),
    ],
    ids=["empty", "nested", "newer", "unknown", "mistyped", "misspelt", "comma"],
)
def test_bad_settings_are_refused(tmp_path, text, cause):
    (tmp_path / "s.json").write_text(text)
    with pytest.raises(ModecastError, match=cause):
        forecaster_options(tmp_path / "s.json")
