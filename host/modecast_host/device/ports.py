"""Find a board's serial port, open it, and explain a failure to."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import serial
from mpremote.transport import TransportError
from mpremote.transport_serial import SerialTransport
from serial.tools.list_ports import comports

from ..errors import ModecastError

# Raspberry Pi, MicroPython, Espressif, Adafruit, Arduino.
_BOARD_VENDORS = (0x2E8A, 0xF055, 0x303A, 0x239A, 0x2341)


class PortError(ModecastError):
    """The port cannot be opened, or has gone."""


class Port:
    """A serial port that is found again if its board comes back under another name."""

    def __init__(self, name: str | None) -> None:
        self.name = name or _only_board()
        listed = [port for port in comports() if port.device == self.name]
        self._identity = [(port.vid, port.serial_number) for port in listed if port.serial_number]

    def open(self, timeout: float) -> SerialTransport:
        """Through mpremote, which knows how to open and close without resetting an ESP32."""
        if self._identity:
            same = [p.device for p in comports() if (p.vid, p.serial_number) in self._identity]
            if self.name not in same:
                self.name = min(same, default=self.name)
        try:
            transport = SerialTransport(self.name, timeout=timeout)
        except TransportError:
            raise PortError(self._why_not()) from None
        with self.guard():
            transport.serial.write_timeout = 5
        return transport

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Turns the loss of the port into a PortError."""
        try:
            yield
        except OSError as error:
            raise PortError(f"lost the board on {self.name}: {error}") from error

    def _why_not(self) -> str:
        """mpremote hides the cause, so ask again."""
        try:
            serial.Serial(self.name, 115200, exclusive=True).close()
        except OSError as error:
            # On Windows pyserial gives only text, and a port in use is a PermissionError.
            if error.errno == errno.ENOENT or "FileNotFoundError(" in str(error):
                return f"there is no port {self.name}: plug the board in, or check --port"
            if error.errno == errno.EACCES:
                return (
                    f"no permission to open {self.name}: join the group that owns it "
                    "(sudo usermod -aG dialout $USER), and log in again"
                )
            if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError(" in str(error):
                return f"{self.name} is in use: close mpremote, Thonny or the other modecast"
            return f"cannot open {self.name} as a serial port: {error}"
        return f"cannot open {self.name}: try again"


def close(transport: SerialTransport) -> None:
    try:
        transport.close()
    except OSError:
        transport.serial.close()  # unplugged, so its control lines cannot be set


def _only_board() -> str:
    usb = [port for port in comports() if port.vid is not None]
    likely = [port for port in usb if port.vid in _BOARD_VENDORS] or usb
    if not likely:
        raise PortError(
            "no board found: plug one in with a data cable, give --port, "
            "or start a virtual one with `modecast board`"
        )
    if len(likely) > 1:
        names = ", ".join(sorted(port.device for port in likely))
        raise PortError(f"several boards found ({names}): choose one with --port")
    return str(likely[0].device)
