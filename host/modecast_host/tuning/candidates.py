"""The settings worth trying within a budget."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from modecast.plan import EXPERTS, Plan

from ..errors import ModecastError
from .budget import Budget

# Rings closer in length than this forecast alike, and each trial is one more chance of luck.
_SPACING = 1.3


@dataclass(frozen=True)
class Candidate:
    """`options` are what a settings file holds: none for the defaults."""

    options: dict[str, Any]
    plan: Plan


def candidates(job: dict[str, Any], budget: Budget) -> list[Candidate]:
    """The first is the one to beat: the defaults, or else the nearest to them that fits.

    None gives up regimes, which the forecast's error would hardly show, unless the budget says so.
    """
    default = Candidate({}, Plan(**job))
    every = [candidate for experts in EXPERTS for candidate in _sizes(job, experts)]
    fitting = [candidate for candidate in every if not budget.objection(candidate.plan)]
    if not fitting:
        raise ModecastError(
            f"no settings fit: the lightest need {budget.objection(every[-1].plan)}; "
            "try fewer channels or a lower rate"
        )
    if budget.objection(default.plan):
        default = next(each for each in fitting if each.plan.lags <= default.plan.lags)
    chosen = [default]
    for candidate in fitting:
        if candidate.plan.regimes >= default.plan.regimes and not any(
            _is_alike(candidate.plan, other.plan) for other in chosen
        ):
            chosen.append(candidate)
    return chosen


def _sizes(job: dict[str, Any], experts: str) -> Iterator[Candidate]:
    """Largest first. Without analogs, a ring beyond the default's would lie idle."""
    plan = Plan(**job, experts=experts, memory=2**40 if experts == "all" else None)
    with suppress(ValueError):
        while True:
            yield Candidate({"memory": plan.state_bytes, "experts": experts}, plan)
            plan = Plan(**job, experts=experts, memory=plan.state_bytes - 1)


def _is_alike(plan: Plan, other: Plan) -> bool:
    if plan.analogs != other.analogs:
        return False
    return not plan.analogs or 1 / _SPACING < plan.lags / other.lags < _SPACING
