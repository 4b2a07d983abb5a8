import json

import numpy as np
import pytest

from ensemble_teachers import closed_form, simulated
from modecast_host.models.merging import merge_models
from modecast_host.models.student import student_of
from support import (
    DATA,
    assert_refused,
    exercise_halves,
    fit,
    load,
    modecast,
    needs_data,
    replay,
    start_error,
    waves,
)


def test_the_learner_follows_the_closed_form_curve():
    times = np.arange(21)
    assert simulated(0.3, 3, 0.49, times) == pytest.approx(
        closed_form(0.3, 3, 0.49, times), rel=0.03
    )


@pytest.mark.parametrize(("step", "sign"), [(0.3, -1), (1.5, 1)])
def test_more_and_more_diverse_teachers_help_only_below_a_step_of_one(step, sign):
    def settled(teachers, overlap):
        return simulated(step, teachers, overlap, np.arange(15, 21), size=300, trials=3).mean()

    assert sign * (settled(10, 0.49) - settled(1, 0.49)) > 0.1
    assert sign * (settled(3, 0.49) - settled(3, 0.95)) > 0.05


def test_each_teacher_has_most_say_in_what_it_has_seen():
    teachers = [np.array([1.0, 0.0]), np.array([0.0, 1.0])]
    student = student_of(teachers, [np.diag([1.0, 0.0]), np.diag([0.0, 1.0])], 0.02)
    assert (student > 0.65).all()
    assert student_of(teachers, [np.eye(2)] * 2, 0.02) == pytest.approx([0.5, 0.5], abs=0.1)


def test_regimes_match_by_name_or_by_dynamics_and_the_rest_are_kept():
    slow, fast, other = waves([1], 15), waves([5], 15), waves([9], 15) + 4
    named = fit(np.concatenate([slow, fast]), np.repeat(["slow", "fast"], 750))
    merged = merge_models(
        [named, fit(np.concatenate([fast, other])), fit(fast, np.full(750, "run"))]
    )
    regimes = merged.summary()["regimes"]
    assert [(regime["name"], regime["teachers"]) for regime in regimes] in (
        [("slow", 1), ("fast", 2), ("run", 1), ("", 1)],
        [("slow", 1), ("fast", 1), ("run", 2), ("", 1)],
    )
    frequencies = [regime["modes"][0]["frequency"] for regime in regimes]
    assert frequencies == pytest.approx([1, 5, 5, 9], rel=0.01)
    assert replay(slow, model=merged.model.data).regime_name[-1] == "slow"


def test_three_short_recordings_start_a_fourth_better_than_the_median_one():
    whole = {name: np.concatenate(halves) for name, halves in exercise_halves().items()}
    quarters = {name: np.array_split(values, 4) for name, values in whole.items()}
    models = []
    for quarter in range(3):
        labels = np.concatenate([[name] * len(parts[quarter]) for name, parts in quarters.items()])
        models.append(fit(np.concatenate([parts[quarter] for parts in quarters.values()]), labels))
    errors = [
        np.mean([start_error(parts[3], model) for parts in quarters.values()])
        for model in [merge_models(models).model, *models]
    ]
    assert errors[0] < np.median(errors[1:])


@needs_data
def test_three_walks_by_two_wearers_start_a_fourth_better_than_the_median_one():
    walks = []
    for wearer in ("p09", "p10"):
        values = load(DATA / f"imu/wrist_activities_{wearer}.csv.gz")[0]
        walks += [values[4500:9000], values[12_000:16_500]]
    models = [fit(walk, np.full(len(walk), "walking")) for walk in walks[:3]]
    errors = [
        np.mean([start_error(walks[3][start:], model) for start in range(0, 4000, 500)])
        for model in [merge_models(models).model, *models]
    ]
    assert errors[0] < np.median(errors[1:])


def test_the_command_merges_and_refuses_what_does_not_fit(tmp_path):
    models = {
        "a": fit(waves([2], 15)),
        "b": fit(waves([2], 15, seed=1)),
        "channels": fit(waves([2], 15, channels=2)),
        "rate": fit(waves([2], 15, rate=60), horizon=30, rate=60),
        "horizon": fit(waves([2], 15), horizon=5),
    }
    for index, model in enumerate(models.values()):
        model.write(tmp_path / str(index))
    first, out = tmp_path / "0", tmp_path / "out"
    for index, reason in list(enumerate(models))[2:]:
        assert_refused(modecast("merge", first, tmp_path / str(index), "--out", out), reason)
    for step in (0, 2, -1, "nan"):
        assert_refused(modecast("merge", first, first, "--out", out, "--step", step), "--step")
    assert not out.exists()
    plot = tmp_path / "merge.png"
    result = modecast("merge", first, tmp_path / "1", "--out", out, "--plot", plot, "--json")
    assert json.loads(result.stdout)["regimes"][0]["teachers"] == 2
    assert out.exists() and plot.exists()
