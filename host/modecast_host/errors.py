"""The one kind of failure that the command line reports as a plain message."""


class ModecastError(Exception):
    """Something the user can put right; the message names the cause."""


class MissingExtraError(ModecastError):
    def __init__(self, library: str, extra: str) -> None:
        super().__init__(
            f"{library} is not installed: install modecast again with its `{extra}` extra, "
            f'as in pip install ".[{extra}]" from its folder'
        )
