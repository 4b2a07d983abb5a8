"""A virtual board: real MicroPython on a pseudo-terminal, with models of the sensors."""

SENSORS = (
    "mpu6050",
    "mpu6500",
    "mpu9250",
    "lsm6ds3",
    "lsm6ds3tr-c",
    "lsm6dso",
    "lsm6dsox",
    "none",
)
