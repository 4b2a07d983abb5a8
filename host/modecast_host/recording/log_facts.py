"""Check what a log says of itself."""

import math
import re
from collections.abc import Mapping

from modecast.plan import EXPERTS

from ..horizon import Horizon
from .log_format import LOG_VERSION
from .source import Source


def log_rate(source: Source, facts: Mapping[str, str]) -> float:
    try:
        if (version := int(facts["version"])) > LOG_VERSION:
            raise source.error(
                f"it is a log of version {version}, and this modecast reads up to {LOG_VERSION}; "
                "upgrade modecast"
            )
        if 0 < (rate := float(facts["rate"])) < math.inf:
            return rate
    except (KeyError, ValueError):
        pass
    raise source.error("it is a log whose version or rate is damaged")


def log_horizon(facts: Mapping[str, str], rate: float) -> Horizon | None:
    """How far ahead the board forecast. The samples are of use without it."""
    text = facts.get("horizon", "")
    return (
        Horizon(int(text) / rate, is_seconds=True) if re.fullmatch(r"[1-9]\d{0,8}", text) else None
    )


def log_options(facts: Mapping[str, str]) -> dict[str, int | str]:
    """The board's `Forecaster` options, where they were not the default."""
    options: dict[str, int | str] = {}
    if re.fullmatch(r"[1-9]\d{0,11}", facts.get("memory", "")):
        options["memory"] = int(facts["memory"])
    # An MCAP log holds it as JSON.
    if (experts := facts.get("experts", "").strip('"')) in EXPERTS:
        options["experts"] = experts
    return options
