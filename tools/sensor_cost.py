"""Each driver's time and heap, on a board with the firmware: mpremote run tools/sensor_cost.py

The bus is a stand-in that answers at once, so the figures leave out the time on the wire.
They also leave out garbage collection.
"""

import sys
from gc import collect, mem_alloc  # type: ignore[attr-defined]
from struct import pack_into
from time import ticks_diff, ticks_us  # type: ignore[attr-defined]

ROUNDS, SAMPLES = 50, 40
# Address, id, the register of the FIFO's count, its format, and how much a frame adds to it.
CHIPS = ((0x68, 0x68, 0x72, ">H", 12), (0x6A, 0x69, 0x3A, "<I", 6), (0x6A, 0x6C, 0x3A, "<H", 2))


class Bus:
    def __init__(self, address: int, chip_id: int, register: int, layout: str, step: int) -> None:
        self.address, self.chip_id, self.register = address, chip_id, register
        self.layout, self.step = layout, step
        self.count, self.tag = 0, 0x08

    def readfrom_mem(self, address: int, register: int, size: int) -> bytes:
        if address != self.address:
            raise OSError(5)
        return bytes((self.chip_id,))

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        pass

    def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
        if register == self.register:
            pack_into(self.layout, buffer, 0, self.count)
        elif register == 0x78:
            buffer[0] = self.tag = self.tag ^ 0x18  # gyroscope and accelerometer in turn


def measure(bus: Bus) -> None:
    collect()
    before = mem_alloc()
    from modecast_device import sensors

    sensor = sensors.find(bus, 50)
    collect()
    print(sensor.name, mem_alloc() - before, "bytes of heap")
    for burst in (1, 4):
        bus.count, spent = burst * bus.step, 0
        for _ in range(ROUNDS):
            collect()
            start = ticks_us()
            for _ in range(SAMPLES):
                sensor.read()
            spent += ticks_diff(ticks_us(), start)
        print("  in bursts of", burst, spent / ROUNDS / SAMPLES, "us a sample")
    assert not sensor.errors


for chip in CHIPS:
    measure(Bus(*chip))
    for name in list(sys.modules):
        if name.startswith("modecast_device"):
            del sys.modules[name]
