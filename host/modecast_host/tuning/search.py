"""Choose settings on a recording's early rows, and judge the choice on its later ones."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from ..errors import ModecastError
from ..evaluation.bootstrap import Difference, rmse_difference
from ..evaluation.contenders import NAIVE, Outcome, Run, perform
from ..evaluation.ledger import Errors
from ..evaluation.series import Series
from ..horizon import Horizon
from ..scoring import channel_weights, warm_up
from ..simulation.setup import Setup
from ..workers import Workers
from .budget import Budget, instructions_per_sample
from .candidates import Candidate, candidates

_MIN_GAIN = 0.01


def tune_series(
    series: Series,
    horizon: Horizon | None,
    budget: Budget,
    workers: Workers,
    advance: Callable[[float], None] = lambda share: None,
) -> dict[str, Any]:
    """The figures, as `tune --json` prints them. `settings` are the options to use."""
    setup = Setup()
    horizon = horizon or setup.horizon(series.rate, series.logged_horizon)
    job = setup.settings_for(series.channels, series.rate, horizon)
    tried = candidates(job, budget)
    series.weights()
    series.require_rows(2 * (warm_up(series.rate) + job["horizon"] + 1))
    unlabelled = replace(series, labels=None)
    runs = [Run.of("modecast", unlabelled, job | candidate.options) for candidate in tried]
    outcomes: list[Outcome] = []
    for outcome in workers.executor.map(perform, runs):
        outcomes.append(outcome)
        advance(len(outcomes) / len(runs))

    # A forecaster is causal, so its early errors are what the early rows alone would give.
    ledger = outcomes[0].ledgers["modecast"]
    middle = len(ledger.sums) // 2
    split = middle * ledger.bin_rows
    early, early_scores = _judged(outcomes, series[:split], slice(middle), "first")
    later, later_scores = _judged(outcomes, series[split:], slice(middle, None), "second")
    best = min(range(len(tried)), key=lambda index: early[index].rmse)
    difference = rmse_difference(later[best], later[0], job["horizon"], series.rate)
    doubt = _doubt(difference, later[0].rmse) if best else "nothing beat them on the first half"
    chosen = 0 if doubt else best
    return {
        **series.facts(),
        "horizon": job["horizon"],
        "budget": asdict(budget),
        "early_rows": split,
        "later_rows": len(series.t) - split,
        "candidates": [
            _describe(candidate, budget) | {"early_score": first, "later_score": second}
            for candidate, first, second in zip(tried, early_scores, later_scores, strict=True)
        ],
        "best_early": best,
        "later_difference": asdict(difference) if best else None,
        "chosen": chosen,
        "doubt": doubt,
        "settings": tried[chosen].options,
    }


def _judged(
    outcomes: list[Outcome], half: Series, bins: slice, name: str
) -> tuple[list[Errors], list[float]]:
    """Each candidate's errors and score, with the channels weighed by this half alone."""
    weights = channel_weights(half.values)
    naive = [outcomes[0].ledgers[method].pooled(weights, bins) for method in NAIVE]
    if not len(naive[0]) or not (naive_rmse := min(errors.rmse for errors in naive)):
        raise ModecastError(f"{half.name}: its {name} half has nothing that varies to score")
    errors = [outcome.ledgers["modecast"].pooled(weights, bins) for outcome in outcomes]
    return errors, [each.rmse / naive_rmse for each in errors]


def _doubt(difference: Difference, rmse: float) -> str | None:
    """Why the early winner's gain is not to be believed, if it is not."""
    if difference.high is None:
        return "the second half is too short to confirm a gain"
    if difference.value >= 0:
        return "the best of the first half gained nothing on the second"
    if difference.high >= 0:
        return "the gain on the second half could be chance"
    if -difference.value < _MIN_GAIN * rmse:
        return f"the gain on the second half is under {_MIN_GAIN:.0%}"
    return None


def _describe(candidate: Candidate, budget: Budget) -> dict[str, Any]:
    plan = candidate.plan
    return {
        "settings": candidate.options,
        "experts": "all" if plan.analogs else "dmd",
        "reach": plan.lags * plan.lag_spacing * plan.decimation,
        "regimes": plan.regimes,
        "bytes": plan.state_bytes,
        "instructions_per_sample": instructions_per_sample(plan),
        "cpu_share": budget.load(plan),
    }
