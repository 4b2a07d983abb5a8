"""The board's file system: a folder on the host, through ../node/flash.mjs."""

import json

import vfs

from .calls import flash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = 0x4000
_ENOENT = 2


class Storage:
    def __init__(self) -> None:
        self._posix = vfs.VfsPosix()
        self._folder = "/"

    def mount(self, readonly: bool, make: bool) -> None:
        pass

    def umount(self) -> None:
        pass

    def open(self, path: str, mode: str) -> "Any":
        return self._posix.open(self._call("open", path, mode), mode)

    def stat(self, path: str) -> "tuple[int, ...]":
        kind, size, time = self._call("stat", path)
        return kind, 0, 0, 0, 0, 0, size, time, time, time

    def statvfs(self, path: str) -> "tuple[int, ...]":
        block, blocks, free = self._call("space", "/")
        return block, block, blocks, free, free, 0, 0, 0, 0, 255

    def ilistdir(self, path: str) -> "Any":
        return iter([tuple(entry) for entry in self._call("list", path)])

    def chdir(self, path: str) -> None:
        if self.stat(path)[0] != _FOLDER:
            raise OSError(_ENOENT)
        self._folder = self._call("resolve", path)

    def getcwd(self) -> str:
        return self._folder

    def mkdir(self, path: str) -> None:
        self._call("mkdir", path)

    def remove(self, path: str) -> None:
        self._call("remove", path)

    rmdir = remove

    def rename(self, old: str, new: str) -> None:
        self._call("rename", old, self._absolute(new))

    def _absolute(self, path: str) -> str:
        return path if path.startswith("/") else self._folder + "/" + path

    def _call(self, action: str, path: str, argument: str = "") -> "Any":
        result = json.loads(flash(action, self._absolute(path), argument))
        if isinstance(result, int) and result < 0:
            raise OSError(-result)
        return result
