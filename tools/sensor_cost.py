"""Each driver's time and heap, on a board with the firmware: mpremote run tools/sensor_cost.py

The bus is a stand-in that answers at once, so the figures leave out the time on the wire.
"""

import sys
from gc import collect, mem_alloc  # type: ignore[attr-defined]
from time import ticks_diff, ticks_us  # type: ignore[attr-defined]

SAMPLES = 2000
# Address, id, and the FIFO status that means one frame is waiting.
CHIPS = (
    (0x68, 0x68, {0x72: b"\x00\x0c"}),
    (0x6A, 0x69, {0x3A: b"\x06\x00\x00\x00"}),
    (0x6A, 0x6C, {0x3A: b"\x02\x00"}),
)


class Bus:
    def __init__(self, address: int, chip_id: int, answers: dict) -> None:
        self.address, self.chip_id, self.answers = address, chip_id, answers
        self.tag = 0x08

    def readfrom_mem(self, address: int, register: int, size: int) -> bytes:
        if address != self.address:
            raise OSError(5)
        return bytes((self.chip_id,))

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        pass

    def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
        if register in self.answers:
            buffer[:] = self.answers[register]
        elif register == 0x78:
            buffer[0] = self.tag = self.tag ^ 0x18  # gyroscope and accelerometer in turn


def measure(bus: Bus) -> None:
    collect()
    before = mem_alloc()
    from modecast_device import sensors

    sensor = sensors.find(bus, 50)
    collect()
    heap = mem_alloc() - before
    start = ticks_us()
    for _ in range(SAMPLES):
        sensor.read()
    cost = ticks_diff(ticks_us(), start) / SAMPLES
    assert not sensor.errors
    print(sensor.name, heap, "bytes of heap,", cost, "us a sample")


for chip in CHIPS:
    measure(Bus(*chip))
    for name in list(sys.modules):
        if name.startswith("modecast_device"):
            del sys.modules[name]
