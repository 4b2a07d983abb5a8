"""Start and save matplotlib figures, with no display and no global state."""

from pathlib import Path
from typing import Any

from ..errors import MissingExtraError
from .files import replacing


def plain(text: str) -> str:
    """Users' text, so that matplotlib will not read it as mathematics."""
    return text.replace("$", r"\$")


def new_figure(width: float, height: float) -> Any:
    """In inches; it is saved at 100 pixels to the inch."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise MissingExtraError("matplotlib", "plot") from error
    return Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: Any, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=100, format=path.suffix[1:].lower())
