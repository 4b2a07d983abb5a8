"""Write files whole or not at all."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import ModecastError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which takes the place of `path` if the block ends well."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or device, such as /dev/stdout
        return
    check_outputs([path])
    target = path.resolve()
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        # A full disk names no file. On Windows, a target that is open elsewhere is refused.
        if error.errno == errno.ENOSPC or str(error.filename) == str(draft):
            raise ModecastError(f"cannot write {path}: {error.strerror or error}") from error
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work is done, what could not be written or would overwrite an input."""
    wanted = list(filter(None, outputs))
    existing = [path for path in inputs if path and path.exists()]
    for index, out in enumerate(wanted):
        if not out.exists() and not out.resolve().parent.is_dir():
            raise ModecastError(f"cannot write {out}: there is no folder {out.parent}")
        if out.exists() and any(map(out.samefile, existing)):
            raise ModecastError(f"{out} is the input itself; choose another name for the output")
        if out.resolve() in map(Path.resolve, wanted[:index]):
            raise ModecastError(f"{out} is named for two outputs; give each a name of its own")


def as_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
