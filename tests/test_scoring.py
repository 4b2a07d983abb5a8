import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modecast_host.scoring import Scorer, score_whole
from support import exercises


@given(chunk=st.integers(7, 700), horizon=st.integers(1, 60))
def test_chunked_score_equals_the_definition(chunk, horizon):
    values = exercises(0, 600) + 1e5
    forecast, spread = values[::-1], np.full_like(values, 1.0)
    scorer = Scorer(6, horizon, 50)
    for start in range(0, 600, chunk):
        scorer.add(*(array[start : start + chunk] for array in (values, forecast, spread)))

    def rmse(made):
        return np.sqrt(
            np.mean(((made[200:-horizon] - values[200 + horizon :]) / values.std(0)) ** 2)
        )

    mean = np.array([values[max(0, row - 99) : row + 1].mean(0) for row in range(600)])
    result = scorer.scores()
    assert result.score == pytest.approx(rmse(forecast) / min(rmse(values), rmse(mean)))
    inside = abs(forecast[200:-horizon] - values[200 + horizon :]) <= 1
    assert result.coverage == pytest.approx(inside.mean())


def test_a_forecast_that_is_no_number_counts_as_holding():
    values = exercises(0, 600)
    scores = score_whole(values, values * np.nan, np.ones_like(values), 5, 50)
    assert scores.rmse["modecast"] == scores.rmse["hold"]


def test_a_slow_series_is_scored_as_if_counted_in_samples():
    values = exercises(0, 600)
    hourly, counted = (score_whole(values, values[::-1], values, 5, r) for r in (1 / 3600, None))
    assert hourly == counted
    assert hourly.rmse["mean"] != hourly.rmse["hold"]
