"""Sources of samples. Only the driver for the chip that answers is loaded."""

from .source import SensorError, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["SensorError", "Source", "find"]

_MPU_WHO_AM_I = 0x75
_LSM_WHO_AM_I = 0x0F


def find(i2c: "Any", rate: float, channels: int = 6) -> Source:
    """Start the first known chip on the bus. With 3 channels, the accelerometer alone."""
    if channels not in (3, 6):
        raise SensorError(f"a sensor gives 3 or 6 channels, not {channels}")
    strangers = []
    for address in (0x68, 0x69, 0x6A, 0x6B):
        is_mpu = address < 0x6A
        try:
            chip_id = i2c.readfrom_mem(address, _MPU_WHO_AM_I if is_mpu else _LSM_WHO_AM_I, 1)[0]
        except OSError:
            continue
        driver = _driver(is_mpu, chip_id)
        if driver:
            return driver(i2c, address, chip_id, rate, channels)
        strangers.append(f"id 0x{chip_id:02x} at address 0x{address:02x}")
    if strangers:
        raise SensorError(
            "unknown sensor: " + ", ".join(strangers) + "; use an MPU-6050/6500/9250 or an "
            "LSM6DS3/DS3TR-C/DSO/DSOX, or wrap its own driver in sensors.polled.Polled"
        )
    raise SensorError(
        "no sensor answers at I2C addresses 0x68 to 0x6b: check its power and ground, and that "
        "SDA and SCL are on the configured pins"
    )


def _driver(is_mpu: bool, chip_id: int) -> "Any":
    if is_mpu:
        from .mpu import CHIPS, Mpu

        return Mpu if chip_id in CHIPS else None
    if chip_id == 0x6C:
        from .lsm6dso import Lsm6dso

        return Lsm6dso
    if chip_id in (0x69, 0x6A):
        from .lsm6ds3 import Lsm6ds3

        return Lsm6ds3
    return None
