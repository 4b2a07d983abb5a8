import numpy as np
import pytest

from modecast import Forecaster
from support import exercises, replay, rmse, waves


def routine(*motions, seconds=20):
    """The motions in turn; each is (frequency, amplitude)."""
    return np.concatenate(
        [waves([frequency], seconds, amplitude=amplitude) for frequency, amplitude in motions]
    )


@pytest.mark.parametrize("other", [(3, 1), (7, 1), (0.8, 1), (2, 3), (2, 0)])
def test_a_motion_that_comes_back_gets_its_old_id(other):
    regime = replay(routine((2, 1), other, (2, 1), other)).regime.reshape(4, -1)[:, 200:]
    assert [set(stretch) for stretch in regime] == [{0}, {1}, {0}, {1}]


def test_a_motion_that_comes_back_gets_its_dynamics():
    first, second = waves([1.1, 3.3], 30), waves([2.5], 40, amplitude=2)
    values = np.concatenate([first, second, first])
    back = len(first) + len(second)
    recalled = rmse(values, replay(values, experts="dmd"), back + 150, back + 300)
    stranger = values.copy()
    stranger[: len(first)] = waves([6], 30)
    assert recalled < 0.8 * rmse(stranger, replay(stranger, experts="dmd"), back + 150, back + 300)

    forecaster = Forecaster(3, 25, 50)
    for sample in values[: back + 130]:
        forecaster.update(sample)
    assert forecaster.modes()[0].frequency == pytest.approx(1.1, rel=0.01)
    assert forecaster.modes(1)[0].frequency == pytest.approx(2.5, rel=0.01)
    with pytest.raises(ValueError, match="regime"):
        forecaster.modes(9)


def test_novelty_rises_for_a_new_motion_only():
    novelty = replay(routine((2, 1), (5, 2), (2, 1))).novelty.reshape(3, -1)
    assert novelty[0].max() < 0.2
    assert novelty[1, 100:200].min() > 0.5
    assert novelty[1, 500:].max() < 0.2
    assert novelty[2, 150:].max() < 0.3


def test_a_full_bank_makes_room_and_keeps_the_usual_motion():
    forecaster = Forecaster(3, 25, 50)
    usual = waves([2], 8)
    rare = [waves([1 + 0.9 * k], 8, amplitude=1 + k % 3) + 4 * (k % 2) for k in range(14)]
    seen = set()
    for motion in [usual, usual, *(part for each in rare for part in (each, usual))]:
        for sample in motion:
            forecaster.update(sample)
        seen.add(forecaster.regime)
        assert len(set(forecaster.regimes)) == len(forecaster.regimes) <= forecaster.plan.regimes
        assert motion is not usual or forecaster.regime == 0
    assert len(seen) > forecaster.plan.regimes


def test_the_bundled_exercises_get_a_regime_each():
    regime = replay(exercises()).regime
    assert len({regime[row] for row in (1000, 3000, 5500, 7500, 9500, 11_000, 13_000)}) == 7
