"""Work out all that a report shows."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from modecast.modes import Mode
from modecast.plan import MAX_HORIZON

from ..evaluation.agreement import label_agreement
from ..evaluation.assessment import Assessment, Request
from ..evaluation.series import Series
from ..horizon import Horizon, fast_rate
from ..scoring import mean_window, real_values, score_whole, warm_up
from ..simulation.picture import when_due
from ..simulation.setup import Setup
from ..simulation.whole import replay_whole
from ..workers import Workers
from .dynamics import dynamics_section
from .moments import liveliest_stretch, longest_stay, most_novel

# The baselines are slow, so they see at most this many rows, or this many horizons.
_STRETCH_ROWS = 15_000
_STRETCH_HORIZONS = 20
_HORIZON_SHARES = (0.1, 0.25, 0.5, 1, 2)
_NOVEL_MOMENTS = 6
_CLOSE_UP_WINDOWS = 6


@dataclass(frozen=True)
class Study:
    """`forecast` and `spread` are at the rows they are for. `figures` is what `--json` prints.

    The series' `t` starts at 0. `stretch` is the part of it that the baselines ran on.
    """

    series: Series
    weights: np.ndarray
    forecast: np.ndarray
    spread: np.ndarray
    regime: np.ndarray
    novelty: np.ndarray
    stretch: slice
    close_up_rows: int
    figures: dict[str, Any]
    dynamics: dict[str, Any] | None


def study_series(
    series: Series,
    horizon: Horizon | None,
    setup: Setup,
    workers: Workers,
    with_dynamics: bool = True,
    advance: Callable[[float], None] = lambda share: None,
) -> Study:
    series = replace(series, t=series.t - series.t[0], values=real_values(series.values))
    horizon = horizon or setup.horizon(series.rate, series.logged_horizon)
    settings, weights = setup.settings_for(series.channels, series.rate, horizon), series.weights()
    if not fast_rate(series.rate) and not setup.model:
        # Seconds and hertz would say little of days or years.
        series = replace(series, rate=None, t=np.arange(len(series.t)))
        settings["rate"] = 1.0
    ahead, rate = settings["horizon"], series.rate
    series.require_rows(warm_up(rate) + ahead + 1)

    length = max(_STRETCH_ROWS, 3 * warm_up(rate), _STRETCH_HORIZONS * ahead)
    stretch = liveliest_stretch(series.values, weights, length)
    reach = min(MAX_HORIZON, max(ahead, (len(series.t[stretch]) - warm_up(rate)) // 2))
    horizons = sorted({min(reach, max(1, round(share * ahead))) for share in _HORIZON_SHARES})
    if setup.model and "network" in setup.model.header:
        horizons = [ahead]  # A network serves no other.
    request = Request([Horizon(each, is_seconds=False) for each in horizons], setup=setup)
    # The workers compare while this process replays and analyses.
    comparison = Assessment(replace(series[stretch], labels=None), request, workers)
    said, regimes = replay_whole(series.values, settings, advance=advance)
    dynamics = dynamics_section(series, weights) if with_dynamics else None

    close_up_rows = max(_CLOSE_UP_WINDOWS * mean_window(rate), 4 * ahead)
    names = said.regime_name or [""] * len(series.t)
    labels = series.labels
    figures = {
        **series.facts(),
        **setup.summary(),
        "horizon": ahead,
        **asdict(score_whole(series.values, said.forecast, said.spread, ahead, rate)),
        "labels": None if labels is None else label_agreement(labels, said.regime, rate),
        "regimes": [
            {
                "id": regime,
                "name": names[longest_stay(said.regime == regime).stop - 1],
                "rows": rows,
                "share": rows / len(series.t),
                "modes": [vars(Mode(*mode)) for mode in modes],
            }
            for regime, rows, modes in regimes
        ],
        "novel_moments": [
            {"row": row, "t": float(series.t[row]), "novelty": float(said.novelty[row])}
            for row in most_novel(said.novelty, _NOVEL_MOMENTS, close_up_rows)
        ],
        "compared_rows": [stretch.start, stretch.stop],
        "horizons": comparison.figures()["horizons"],
    }
    forecast, spread = when_due(said.forecast, ahead), when_due(said.spread, ahead)
    return Study(
        series,
        weights,
        forecast,
        spread,
        said.regime,
        said.novelty,
        stretch,
        close_up_rows,
        figures,
        dynamics,
    )
