import numpy as np
import pytest

from modecast import Forecaster
from modecast_host.evaluation.agreement import change_delays
from modecast_host.evaluation.splices import LAYOUTS, area_under_curve, motions_of, spliced
from modecast_host.models.files import ModelFile
from support import CHANNELS, DEMO_RECORDING, exercises, fit, load, replay, rmse, waves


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
    recalled = rmse(values, replay(values, experts="dmd"), back + 100, back + 250)
    stranger = values.copy()
    stranger[: len(first)] = waves([6], 30)
    assert recalled < 0.8 * rmse(stranger, replay(stranger, experts="dmd"), back + 100, back + 250)

    forecaster = Forecaster(3, 25, 50)
    for sample in values[: back + 130]:
        forecaster.update(sample)
    assert forecaster.modes()[0].frequency == pytest.approx(1.1, rel=0.01)
    assert forecaster.modes(1)[0].frequency == pytest.approx(2.5, rel=0.01)
    with pytest.raises(ValueError, match="regime"):
        forecaster.modes(9)


def test_novelty_stays_up_while_a_motion_is_new_and_is_low_when_one_returns():
    novelty = replay(routine((2, 1), (5, 2), (2, 1), (5, 2), seconds=40)).novelty.reshape(4, -1)
    assert novelty[0].max() < 0.3
    assert novelty[1, 60:350].min() > 0.5
    assert novelty[1, 1500:].max() < 0.2
    assert novelty[2:, 125:].max() < 0.3


def test_changes_of_exercise_are_noticed_within_a_second_and_a_half():
    values, _, labels = load(DEMO_RECORDING)
    regime = replay(values, experts="dmd").regime
    assert np.median(change_delays(labels, regime), axis=0).max() <= 75


@pytest.mark.parametrize("layout", LAYOUTS)
def test_novelty_marks_most_unseen_exercises(layout):
    motions = motions_of(*load(DEMO_RECORDING)[::2], 50)
    areas = []
    for unseen in range(len(motions)):
        values, is_new = spliced(motions, unseen, 10, 50, layout)
        novelty = replay(values, experts="dmd").novelty[-len(is_new) :]
        areas.append(area_under_curve(novelty, is_new))
    assert np.median(areas) > 0.9


@pytest.mark.parametrize("channels", [1, 6, 12])
@pytest.mark.parametrize("frequency", [0.15, 2.085, None], ids=["slow", "in step", "noise"])
def test_a_steady_signal_keeps_one_regime(channels, frequency):
    values = waves([frequency or 1], 100, channels=channels, amplitude=bool(frequency))
    said = replay(values, experts="dmd")
    assert len(set(said.regime[1500:])) == 1
    assert np.mean(said.novelty[1500:] > 0.5) < 0.01


def test_a_change_in_one_of_many_channels_counts():
    values = waves([2], 40, channels=9)
    values[1000:, 8] = values[1000:, 8] * 4 + 5
    regime = replay(values, experts="dmd").regime
    assert regime[990] != regime[1150] == regime[-1]


def test_the_smallest_bank_still_tells_two_motions_apart():
    with pytest.raises(ValueError, match="need") as refusal:
        Forecaster(3, 25, 50, memory=1)
    memory = int(str(refusal.value).split()[-1])
    assert Forecaster(3, 25, 50, memory=memory).plan.regimes == 2
    values = routine((2, 1), (5, 3), (2, 1), (9, 9), (2, 1))
    assert replay(values, memory=memory).regime[999::1000].tolist() == [0, 1, 0, 2, 0]


def test_a_model_with_no_true_covariance_still_runs():
    forecaster = fit(routine((2, 1), (5, 3)), np.repeat(["a", "b"], 1000)).forecaster()
    bank = forecaster.parts.bank
    for slot in (0, 1):
        bank.adopt(slot, np.full((7, 7), -1e6, np.float32))
    bank.scatters[bank.current] *= -1
    data = ModelFile.of(forecaster, CHANNELS[:3]).data
    for runtime in ("numpy", "micropython"):
        assert (
            replay(waves([5], 8, amplitude=3), runtime=runtime, model=data).regime_name[-1] == "b"
        )


def test_delays_count_from_the_new_label_and_a_missed_change_takes_for_ever():
    labels = np.repeat(["a", "a_to_b", "b", "c"], [10, 2, 10, 10])
    regimes = np.repeat([0, 7, 1], [13, 2, 17])
    assert change_delays(labels, regimes).tolist() == [[1, 3], [np.inf, np.inf]]


def test_the_area_under_the_curve_equals_scikit_learn():
    from sklearn.metrics import roc_auc_score

    random = np.random.default_rng(0)
    is_positive = random.random(500) < 0.2
    scores = np.round(random.normal(size=500) + is_positive)
    expected = roc_auc_score(is_positive, scores)
    assert area_under_curve(scores, is_positive) == pytest.approx(expected)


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
