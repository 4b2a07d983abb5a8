"""Draw a merge: each regime's free response over those of its teachers."""

from pathlib import Path

import numpy as np

from ..output.pictures import new_figure, plain, save_figure
from .merging import Merged


def save_merge_picture(path: Path, merged: Merged) -> None:
    forecaster, regimes = merged.model.forecaster(), merged.model.header["regimes"]
    plan, bank = forecaster.plan, forecaster.parts.bank
    lags = np.arange(1, plan.response_rows + 1) * plan.decimation / plan.rate
    figure = new_figure(8, 1 + 1.3 * len(regimes))
    panels = figure.subplots(max(1, len(regimes)), sharex=True, squeeze=False)[:, 0]
    for slot, (regime, teachers) in enumerate(zip(regimes, merged.teachers, strict=True)):
        for response in teachers:
            panels[slot].plot(lags, response[: len(lags)], color="0.7", linewidth=1)
        panels[slot].plot(lags, bank.responses[slot, : len(lags)], color="C3")
        panels[slot].set_ylabel(plain(regime["name"]) or str(regime["id"]))
    panels[0].set_title("Each merged regime's free response (red), and its teachers' (grey)")
    panels[-1].set_xlabel("lag, s")
    save_figure(figure, path)
