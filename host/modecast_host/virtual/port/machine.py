"""`machine`: one I2C bus on whichever pins are named, resets, and a watchdog."""

import hardware
from uctypes import addressof, bytearray_at

from .bus import bus as _bus
from .calls import pause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PWRON_RESET, HARD_RESET, WDT_RESET, DEEPSLEEP_RESET, SOFT_RESET = 1, 2, 3, 4, 5


def reset() -> None:
    hardware.reset(HARD_RESET)


def soft_reset() -> None:
    hardware.reset(SOFT_RESET)


def reset_cause() -> int:
    return hardware.resetCause


def unique_id() -> bytes:
    return b"modecast"


def freq() -> int:
    return 150_000_000


def idle() -> None:
    pause(1, True)


def lightsleep(milliseconds: int) -> None:
    pause(milliseconds, False)


class WDT:
    def __init__(self, id: int = 0, timeout: int = 5000) -> None:
        self._timeout = timeout
        self.feed()

    def feed(self) -> None:
        hardware.feedWatchdog(self._timeout)


class Pin:
    """Connected to nothing: it reads what was last written, and high before that."""

    IN, OUT, OPEN_DRAIN = 0, 1, 2
    PULL_UP, PULL_DOWN = 1, 2

    def __init__(self, id: int | str, *mode: "Any", **options: "Any") -> None:
        self._level = 1
        self.init(*mode, **options)

    def init(self, mode: int = IN, pull: int | None = None, value: int | None = None) -> None:
        self.value(value)

    def value(self, level: int | None = None) -> int | None:
        if level is None:
            return self._level
        self._level = int(bool(level))
        return None

    __call__ = value

    def on(self) -> None:
        self._level = 1

    def off(self) -> None:
        self._level = 0

    def toggle(self) -> None:
        self._level ^= 1


class I2C:
    def __init__(self, *bus: "Any", **wiring: "Any") -> None:
        pass

    def scan(self) -> list[int]:
        return [address for address in range(0x08, 0x78) if _bus.answers(address)]

    def readfrom_mem(self, address: int, register: int | None, size: int) -> bytes:
        return _bus.read(address, register, size)

    def readfrom_mem_into(self, address: int, register: int | None, buffer: "Any") -> None:
        size = len(bytes(buffer))
        bytearray_at(addressof(buffer), size)[:] = _bus.read(address, register, size)

    def writeto_mem(self, address: int, register: int | None, buffer: "Any") -> None:
        _bus.write(address, register, bytes(buffer))

    def readfrom(self, address: int, size: int, stop: bool = True) -> bytes:
        return self.readfrom_mem(address, None, size)

    def readfrom_into(self, address: int, buffer: "Any", stop: bool = True) -> None:
        self.readfrom_mem_into(address, None, buffer)

    def writeto(self, address: int, buffer: "Any", stop: bool = True) -> int:
        data = bytes(buffer)
        self.writeto_mem(address, data[0] if data else None, data[1:])
        return len(data)


SoftI2C = I2C
