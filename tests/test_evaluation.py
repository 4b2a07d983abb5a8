"""The figures of an evaluation, against their definitions and outside references."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast_host import ModecastError, evaluate, forecast
from modecast_host.evaluation import arima
from modecast_host.evaluation.agreement import adjusted_mutual_information, label_agreement
from modecast_host.evaluation.bootstrap import rmse_difference
from modecast_host.evaluation.contenders import BASELINES, Run, perform
from modecast_host.evaluation.ledger import Errors, Ledger
from support import exercises, waves


def autoregression(rows, pull, seed=0):
    values = np.random.default_rng(seed).normal(size=rows)
    for row in range(1, rows):
        values[row] += pull * values[row - 1]
    return values


def test_figures_equal_their_definitions():
    values = exercises(0, 2500)
    values[700:720, 1] = np.nan
    figures = evaluate(values, 10, 50, baselines=())["horizons"][0]
    said = forecast(values, 10, 50)
    errors = (said.forecast[200:-10] - values[210:]) / np.nanstd(values, axis=0)
    assert figures["rmse"] == pytest.approx(np.sqrt(np.nanmean(errors**2)))
    assert figures["mae"] == pytest.approx(np.nanmean(abs(errors)))
    assert (figures["score"], figures["coverage"]) == pytest.approx((said.score, said.coverage))
    hold = figures["baselines"]["hold"]
    assert hold["difference"]["value"] == pytest.approx(figures["rmse"] - hold["rmse"])
    assert hold["difference"]["low"] < hold["difference"]["value"] < hold["difference"]["high"]


@pytest.mark.parametrize("contender", ["modecast", *BASELINES])
def test_no_contender_sees_the_future(contender):
    values = exercises(0, 900)[:, :2]
    changed = np.concatenate([values[:600], 40 - 9 * values[600:]])
    settings = {"channels": 2, "horizon": 20, "rate": 50}
    before, after = (
        perform(Run(contender, each, 50, settings, None)).ledgers[contender].sums
        for each in (values, changed)
    )
    # The forecasts for rows 600 to 619 were made before the change, so their errors move by
    # just as much as their outcomes do.
    assert np.array_equal(before[:600], after[:600])
    missed_by, moved_by = after[600:620, 1], abs(changed - values)[600:620]
    assert np.all(np.isclose(abs(missed_by - moved_by), before[600:620, 1]))


@pytest.mark.parametrize("baseline", BASELINES)
def test_baselines_forecast_a_wave_through_gaps(baseline):
    values = np.column_stack([waves([1.3], 30, channels=1)[:, 0] + 9, np.full(1500, 0.1)])
    values[500:503] = np.nan
    figures = evaluate(values, 10, 50, baselines=[baseline])["horizons"][0]["baselines"]
    assert figures[baseline]["score"] < 0.5
    assert figures[baseline]["us_per_sample"] > 0


def test_arima_finds_the_best_forecast_of_an_autoregression():
    values = autoregression(3000, 0.9)
    ahead = arima.forecast(values[:, None], 3, None)[2000:, 0]
    best = 0.9**3 * values[2000:]
    assert np.std(ahead - best) < 0.25 * np.std(best)


def test_interval_covers_a_true_difference_of_zero_in_correlated_errors():
    def errors(seed):
        squares = autoregression(1000, 0.9, seed) ** 2
        return Errors(10, np.ones(1000), np.sqrt(squares), squares)

    differences = [rmse_difference(errors(n), errors(n + 1000), 25, 50) for n in range(200)]
    assert 0.91 <= np.mean([each.low < 0 < each.high for each in differences]) <= 0.99


def test_short_recording_gets_no_interval():
    figures = evaluate(exercises(0, 600), "0.5s", 50, baselines=())["horizons"][0]
    assert figures["baselines"]["hold"]["difference"]["low"] is None


@given(rows=st.integers(1, 5000), chunk=st.integers(50, 3000))
def test_ledger_loses_no_error(rows, chunk):
    errors = np.random.default_rng(rows).normal(size=(rows, 2))
    errors[1::7, 0] = np.nan
    ledger = Ledger.empty(rows, 2)
    for first in range(0, rows, chunk):
        ledger.enter(first, errors[first : first + chunk])
    pooled = ledger.pooled(np.array([1.0, 3.0]))
    assert pooled.rmse == pytest.approx(np.sqrt(np.nanmean((errors * [1, 3]) ** 2)))


@given(seed=st.integers(0, 1000), kinds=st.integers(2, 9), noise=st.integers(1, 6))
def test_agreement_equals_scikit_learn(seed, kinds, noise):
    from sklearn.metrics import adjusted_mutual_info_score

    random = np.random.default_rng(seed)
    first = random.integers(kinds, size=300)
    second = first // 2 + random.integers(noise, size=300)
    expected = adjusted_mutual_info_score(first, second)
    assert adjusted_mutual_information(first, second) == pytest.approx(expected, abs=1e-9)


def test_agreement_sets_aside_passages_gaps_and_the_time_to_notice():
    labels = np.repeat(["sit", "", "sit", "sit_to_walk", "walk"], [200, 9, 200, 300, 400])
    regimes = np.repeat([0, 5, 1], [409, 390, 310])
    expected = {"agreement": pytest.approx(1), "label_changes": 1, "regime_switches": 2}
    assert label_agreement(labels, regimes, 50) == expected
    assert label_agreement(labels[:400], regimes[:400], 50) is None


def test_default_horizons_suit_the_rate_and_the_length():
    def horizons(rows, rate):
        figures = evaluate(exercises(0, rows), rate=rate, baselines=())
        return [each["horizon"] for each in figures["horizons"]]

    assert horizons(300, 50) == [5, 25, 50]
    assert horizons(240, 50) == [5, 25]
    assert horizons(300, None) == horizons(300, 1 / 3600) == [1, 5, 25]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.full((900, 2), 0.1), "no channel varies"),
        (np.full((900, 2), np.nan), "no channel varies"),
        (exercises(0, 100), "too short"),
        (np.r_[np.arange(50.0), np.full(850, np.nan)], "is missing"),
        (np.r_[np.arange(50.0), np.zeros(850)], "stops varying"),
    ],
)
def test_nothing_to_score_is_refused(values, cause):
    with pytest.raises(ModecastError, match=cause):
        evaluate(values, 25, 50, baselines=())
