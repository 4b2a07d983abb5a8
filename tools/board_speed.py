"""Time the virtual board: python tools/board_speed.py [MINUTES_OF_SAMPLES]"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from modecast_host.virtual.board import VirtualBoard
from virtual_board import mpremote, raw_repl, virtual_board

LOOP = """
import machine, time
from modecast import Forecaster
from modecast_device import sensors
sensor, forecaster = sensors.find(machine.I2C(0), 50), Forecaster(6, 25, 50)
while True:
    sample = sensor.read()
    if sample is None:
        time.sleep_ms(10)
    elif not isinstance(sample, int):
        forecaster.update(sample)
"""


def core_share(board: VirtualBoard, seconds: float = 10) -> float:
    time.sleep(5)  # for the compiler to settle
    before = board.status()["cpu_seconds"]
    time.sleep(seconds)
    return (board.status()["cpu_seconds"] - before) / seconds


def main(folder: Path, minutes: float) -> None:
    start = time.perf_counter()
    with virtual_board(folder / "idle", speed=1, link=None) as board:
        print(f"start: {time.perf_counter() - start:.2f} s")
        with raw_repl(board) as repl:
            start = time.perf_counter()
            repl.enter_raw_repl(soft_reset=True)
            print(f"soft reset: {time.perf_counter() - start:.2f} s")
        (folder / "blob").write_bytes(b"x" * 100_000)
        start = time.perf_counter()
        mpremote(board, "cp", folder / "blob", ":")
        print(f"mpremote cp of 100 kB: {time.perf_counter() - start:.1f} s")
        print(f"at the REPL: {core_share(board):.1%} of a core")
    running = {"put": {"main.py": LOOP}, "libraries": True, "link": None}
    with virtual_board(folder / "paced", speed=1, **running) as board:
        print(f"forecasting at speed 1: {core_share(board):.1%} of a core")
    with virtual_board(folder / "unpaced", speed=0, **running) as board:
        for share in (0.1, 1):
            while (status := board.status())["row"] < share * minutes * 60 * 50:
                time.sleep(0.5)
            print(
                f"speed 0, {status['row'] / 3000:.0f} minutes of samples: "
                f"{status['row'] / status['cpu_seconds']:,.0f} a second of CPU, "
                f"{status['memory_bytes'] / 1e6:.0f} MB of interpreter memory"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 180)
