"""A repair's summary in plain words."""

from typing import Any

from ..output.display import console, describe_rows, table
from .model import PARTS


def verdict(summary: dict[str, Any]) -> list[str]:
    channels, trial = summary["channels"], summary["trial"]
    lines = [f"Left {name} as it is: it has too few values." for name in summary["skipped"]]
    if summary["filled"]:
        longest = max(channel["longest_gap"] for channel in channels.values())
        source = "each channel's own model"
        if trial and trial["joint"]:
            source = "all channels and similar moments"
        lines.append(
            f"Missing values filled: {summary['filled']:,}, from {source}. "
            f"Rows in the longest gap: {longest:,}."
        )
    else:
        lines.append("There are no gaps to fill.")
    if trial:
        lines.append(
            f"On {trial['gaps']} trial gaps cut from known values, the error was "
            f"{trial['error_over_linear']:.2f} of linear interpolation's."
        )
    lines.append(f"Observed values are {'denoised' if summary['denoised'] else 'kept'}.")
    for name, channel in channels.items():
        if score := channel["holdout"]:
            lines.append(
                f"{name}, forecast over the last {score['rows']} rows: RMSE {score['rmse']:.4g} "
                f"against {score['hold_rmse']:.4g} for holding the last value; "
                f"the 95% interval covered {score['coverage']:.0%}."
            )
        if ahead := channel["forecast"]:
            lines.append(
                f"{name}, {len(ahead['value'])} rows past the end: {ahead['value'][-1]:.5g} "
                f"(95% between {ahead['low'][-1]:.5g} and {ahead['high'][-1]:.5g})."
            )
    return lines


def show_repair(summary: dict[str, Any]) -> None:
    out, channels = console(), summary["channels"]
    out.print(describe_rows(summary))
    parts = [
        part
        for part in PARTS
        if any(part in channel["standard_deviations"] for channel in channels.values())
    ]
    models = table("channel", "model", "filled", *parts)
    models.caption = "with the standard deviation of each part"
    for name, channel in channels.items():
        spreads = channel["standard_deviations"]
        cells = [f"{spreads[part]:.3g}" if part in spreads else "" for part in parts]
        models.add_row(name, channel["model"], f"{channel['filled']:,}", *cells)
    out.print(models)
    out.print("\n".join(verdict(summary)))
