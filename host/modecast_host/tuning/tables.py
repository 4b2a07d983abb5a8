"""A tuning's figures, as a table for people."""

from typing import Any

from ..evaluation.bootstrap import Difference
from ..horizon import duration
from ..output.display import console, table
from ..settings import as_flags


def show_tuning(tuning: dict[str, Any]) -> None:
    out, mhz = console(), tuning["budget"]["mhz"]
    ahead = duration(tuning["horizon"], tuning["rate"])
    out.print(
        f"{tuning['file']}, {ahead} ahead: scores on the "
        f"first {tuning['early_rows']:,} rows and on the next {tuning['later_rows']:,}"
    )
    cost = f"of {mhz:g} MHz" if mhz else "instr."
    rows = table("", "experts", "reach", "regimes", "bytes", cost, "first", "second")
    for index, each in enumerate(tuning["candidates"]):
        rows.add_row(
            "chosen" if index == tuning["chosen"] else "to beat" if not index else "",
            each["experts"],
            duration(each["reach"], tuning["rate"]),
            str(each["regimes"]),
            f"{each['bytes']:,}",
            f"{each['cpu_share']:.0%}" if mhz else f"{each['instructions_per_sample'] / 1000:.0f}k",
            *(f"{each[key]:.3f}" for key in ("early_score", "later_score")),
        )
    out.print(rows)
    if tuning["later_difference"]:
        change = Difference(**tuning["later_difference"])
        out.print(f"The best of the first half changes the second's RMSE by {change}")
    kept = "the defaults"
    if tuning["candidates"][0]["settings"]:
        out.print("The defaults do not fit this budget.")
        kept = "the nearest settings that do"
    if tuning["doubt"]:
        out.print(f"Keep {kept}: {tuning['doubt']}.")
    if tuning["settings"]:
        out.print(f"Use {as_flags(tuning['settings'])}")
