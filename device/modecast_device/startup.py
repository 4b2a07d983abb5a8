"""What runs once, at boot, and is then unloaded."""

import sys
import time

from . import StartupError, config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The longest that an RP2040 allows is 8,388.
WATCHDOG_MS = 8000
_time: "Any" = time


def configure(overrides: "dict[str, Any]") -> "dict[str, Any]":
    try:
        settings = config.read()
        settings.update(overrides)
        return config.complete(settings)
    except ValueError as error:
        raise StartupError(str(error)) from None


def open_source(settings: "dict[str, Any]") -> "Any":
    from . import sensors

    path = settings["replay"]
    try:
        if path:
            from .sensors.replay import Replay

            return Replay(path, settings["rate"])
        return sensors.find(_open_bus(settings), settings["rate"], settings["channels"])
    except sensors.SensorError as error:
        raise StartupError(str(error)) from None
    except (OSError, ValueError, TypeError) as error:
        if path:
            raise StartupError(f"cannot replay {path}: {error}") from None
        raise StartupError(f"cannot use the I2C bus ({error}); check i2c, sda and scl") from None


def forecaster_options(settings: "dict[str, Any]", source: "Any") -> "dict[str, Any]":
    options = {"channels": len(source.channels), "rate": source.rate}
    options.update(settings["forecaster"], horizon=settings["horizon"])
    if settings["memory"]:
        options["memory"] = settings["memory"]
    return options


def start_watchdog() -> "Any":
    import machine

    return machine.WDT(timeout=WATCHDOG_MS)


def _open_bus(settings: "dict[str, Any]") -> "Any":
    from machine import I2C, Pin

    bus, sda, scl = settings["i2c"], settings["sda"], settings["scl"]
    if bus is None:
        bus = 1 if sys.platform == "pyboard" else 0
    if sda is None and sys.platform == "rp2" and bus == 0:
        # Its own default has changed between releases.
        sda, scl = 4, 5
    if sda is None:
        return I2C(bus, freq=400_000)
    # A reset in mid-read can leave the sensor holding SDA low until it has clocked its byte out.
    clock = Pin(scl, Pin.OPEN_DRAIN, value=1)
    for edge in range(18):
        clock.value(edge & 1)
        _time.sleep_us(5)
    return I2C(bus, sda=Pin(sda), scl=Pin(scl), freq=400_000)
