"""A ROMFS partition, written as on an stm32, and kept in a file on the host."""

import sys

import hardware
import vfs

from .calls import Overlay

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COUNT, _SEGMENT, _PREPARE, _WRITE, _COMPLETE = 1, 2, 3, 4, 5
_EINVAL = 22
_file = vfs.VfsPosix().open(hardware.rom, "r+b") if hardware.rom else None
_content = bytearray(_file.read()) if _file else bytearray()


def rom_ioctl(request: int, partition: int = 0, *arguments: "Any") -> "Any":
    if request == _COUNT:
        return 1 if _file else 0
    if partition or not _file:
        return -_EINVAL
    if request == _SEGMENT:
        return memoryview(_content)
    if request == _PREPARE:
        _store(0, b"\xff" * arguments[0])
        return 4  # the least that can be written
    if request == _WRITE:
        _store(*arguments)
    return 0 if request in (_WRITE, _COMPLETE) else -_EINVAL


def _store(offset: int, data: bytes) -> None:
    assert _file
    memoryview(_content)[offset : offset + len(data)] = data
    _file.seek(offset)
    _file.write(data)


def mount() -> None:
    try:
        vfs.mount(vfs.VfsRom(_content), "/rom")
    except OSError:
        return
    at = sys.path.index("/lib")
    sys.path[at:at] = ["/rom", "/rom/lib"]


module = Overlay(vfs, rom_ioctl=rom_ioctl)
