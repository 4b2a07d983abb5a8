"""Send a model to a board, and fetch what it has learnt."""

from collections.abc import Callable
from typing import Any

from modecast import model, wire

from ..errors import ModecastError
from ..models.files import ModelFile
from .client import Client, RefusedError
from .ports import Port


def provision(port: Port, file: ModelFile, progress: Callable[[float], None]) -> dict[str, Any]:
    """Returns the board's description."""
    with Client(port) as client:
        board = client.describe()
        try:
            model.check_fit(file.header, board["channels"], board["rate"])
            client.write_file(file.data, progress)
            client.request(wire.COMMIT)
        except (ValueError, RefusedError) as error:
            raise ModecastError(
                f"{file.name} is refused, and the board keeps its own: {error}"
            ) from error
        board = client.describe()
    if board["model"] != file.header["checksum"]:
        raise ModecastError(f"the board does not report {file.name} as its model: try again")
    return board


def pull(port: Port, save: bool) -> ModelFile:
    with Client(port) as client:
        client.describe()
        try:
            client.request(wire.EXPORT, wire.AND_SAVE if save else 0)
            return ModelFile.parse("the board's model", client.read_file())
        except RefusedError as error:
            raise ModecastError(f"the board could not write its model: {error}") from error
