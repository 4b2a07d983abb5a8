"""Lay a study out as one HTML page, which loads nothing and runs no script."""

import base64
import io
import warnings
from importlib.util import find_spec
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from modecast import __version__

from ..errors import MissingExtraError
from ..evaluation import tables
from ..horizon import duration
from ..models.tables import describe_start
from . import charts
from .moments import longest_stay
from .study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_REGIMES = 12
_CLOSE_UP_PERIODS = 16
_DOTS_PER_INCH = 130


def check_libraries() -> None:
    """Call it first, so that a long replay is not done in vain."""
    for library in ("matplotlib", "jinja2"):
        if not find_spec(library):
            raise MissingExtraError(library, "plot")


def render(study: Study) -> str:
    import jinja2

    figures, series, model = study.figures, study.series, study.figures["model"]
    largest = sorted(figures["regimes"], key=lambda regime: -regime["rows"])[:_MAX_REGIMES]
    shown = sorted(largest, key=lambda regime: regime["id"])
    asked = next(each for each in figures["horizons"] if each["horizon"] == figures["horizon"])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["png"] = _as_png
    environment.filters["duration"] = lambda samples: duration(samples, series.rate)
    environment.filters["moment"] = lambda row: _moment(study, row)
    return environment.get_template("page.html").render(
        figures,
        # A page gets passed on, so it does not tell where the files were.
        title=PurePath(series.name).name,
        start=describe_start(
            figures | {"model": model and model | {"file": PurePath(model["file"]).name}}
        ),
        version=__version__,
        overview=charts.overview(study),
        timeline=charts.timeline(study, shown),
        shown=[_regime(study, regime, place) for place, regime in enumerate(shown)],
        error_chart=charts.error_against_horizon(study),
        method_headings=tables.METHOD_HEADINGS,
        method_rows=tables.method_rows(asked),
        legend=tables.LEGEND,
        moments=[_novel(study, moment) for moment in figures["novel_moments"]],
        dynamics=study.dynamics,
    )


def _regime(study: Study, regime: dict[str, Any], place: int) -> dict[str, Any]:
    stay, colour = longest_stay(study.regime == regime["id"]), charts.colour_of(place)
    modes, rate = regime["modes"], study.series.rate or 1
    length = study.close_up_rows
    if frequency := next((mode["frequency"] for mode in modes if mode["frequency"]), None):
        length = min(length, round(_CLOSE_UP_PERIODS * rate / frequency))
    start = max(stay.start, (stay.start + stay.stop - length) // 2)
    rows = slice(start, min(stay.stop, start + length))
    return regime | {
        "title": charts.regime_title(regime),
        "colour": colour,
        "close_up": charts.close_up(study, rows, width=5.6),
        "circle": charts.unit_circle(modes, rate, colour) if modes else None,
    }


def _novel(study: Study, moment: dict[str, Any]) -> dict[str, Any]:
    # Novelty speaks of the moments just past, so more of the past is shown.
    start = max(0, moment["row"] - 2 * study.close_up_rows // 3)
    rows = slice(start, start + study.close_up_rows)
    return moment | {"close_up": charts.close_up(study, rows, width=5.4, mark=moment["row"])}


def _moment(study: Study, row: int) -> str:
    return f"{study.series.t[row]:,.1f} s" if study.series.rate else f"sample {row:,}"


def _as_png(figure: "Figure") -> str:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the charts' font lacks is still right in the page's text.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="png", dpi=_DOTS_PER_INCH)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
