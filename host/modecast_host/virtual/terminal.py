"""A pseudo-terminal that stands in for a board's serial port, and a link to it."""

import os
import re
from pathlib import Path

from ..errors import ModecastError

_PSEUDO_TERMINAL = re.compile(r"/dev/(pts/|ttys)\d+")


class Terminal:
    def __init__(self, link: Path | None) -> None:
        if not hasattr(os, "openpty"):
            raise ModecastError("a virtual board needs a pseudo-terminal; on Windows, use WSL")
        self.link = link
        self.device = ""

    def open(self) -> int:
        """Returns the board's end, which the caller closes."""
        import tty  # absent on Windows

        self._clear_stale_link()
        board_end, host_end = os.openpty()
        try:
            tty.setraw(host_end)
            os.set_blocking(board_end, False)
            self.device = os.ttyname(host_end)
            if self.link:
                self.link.symlink_to(self.device)
        except OSError as error:
            os.close(board_end)
            raise ModecastError(f"cannot make the link {self.link}: {error.strerror}") from error
        finally:
            # With no end left open here, the board can tell whether a host is listening.
            os.close(host_end)
        return board_end

    def unlink(self) -> None:
        if self.link and self._target() == self.device:
            self.link.unlink()
        self.device = ""

    def _target(self) -> str | None:
        return os.readlink(self.link) if self.link and self.link.is_symlink() else None

    def _clear_stale_link(self) -> None:
        """A board that was killed leaves its link, and a newer terminal may have its name."""
        if not self.link or not os.path.lexists(self.link):
            return
        if not _PSEUDO_TERMINAL.fullmatch(self._target() or ""):
            raise ModecastError(f"{self.link} exists already; choose another path for the link")
        if self.link.exists() and self.link.stat().st_ctime_ns <= self.link.lstat().st_mtime_ns:
            raise ModecastError(f"{self.link} leads to a running board; stop it, or link elsewhere")
        self.link.unlink()
