"""Start and stop a virtual board, own its port, and inject faults."""

import json
import os
import select
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from ..errors import ModecastError
from ..recording import Recording
from ..wasm.install import package_folder, program
from .motion import write_motion
from .terminal import Terminal

_ANSWER_SECONDS = 60


class VirtualBoard:
    """Runs inside a `with` block. `files` is its flash; without one, that lasts for the block.

    `chip_id` and `address` replace the sensor's own, and `heap` is what `gc` reports.
    `rom` is a file that serves as a ROMFS partition. `reading` goes to `Recording`.
    """

    def __init__(
        self,
        recording: Path,
        *,
        speed: float = 1.0,
        sensor: str = "mpu6050",
        files: Path | None = None,
        link: Path | None = None,
        ulab: bool = True,
        chip_id: int | None = None,
        address: int | None = None,
        heap: int = 400_000,
        rom: Path | None = None,
        **reading: Any,
    ) -> None:
        self._terminal = Terminal(link)
        source = Recording(recording, **reading)
        if source.rate is None:
            raise ModecastError(f"{recording} does not show its rate; give --rate")
        self._scratch = tempfile.TemporaryDirectory(prefix="modecast-board-")
        self._process: subprocess.Popen[bytes] | None = None
        self._source = source
        self._motion = Path(self._scratch.name, "motion")
        self.files = files or Path(self._scratch.name, "flash")
        self._settings = {
            "motion": str(self._motion),
            "rate": source.rate,
            "speed": speed,
            "sensor": sensor,
            "files": str(self.files.absolute()),
            "ulab": ulab,
            "chipId": chip_id,
            "address": address,
            "heap": heap,
            "rom": rom and str(rom),
        }

    def __enter__(self) -> Self:
        try:
            write_motion(self._source, self._motion)
            self.files.mkdir(parents=True, exist_ok=True)
            self.plug_in()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()
        self._scratch.cleanup()

    @property
    def port(self) -> str:
        """The link if there is one, which lasts across an unplug."""
        return str(self._terminal.link or self.device)

    @property
    def device(self) -> str:
        return self._terminal.device

    def plug_in(self) -> None:
        command = [program("node"), str(Path(__file__).parent / "node" / "main.mjs")]
        settings = self._settings | {"package": str(package_folder())}
        board_end = self._terminal.open()
        orders, self._orders = os.pipe()
        os.set_blocking(orders, False)
        try:
            self._process = subprocess.Popen(
                [*command, json.dumps(settings | {"serial": board_end, "orders": orders})],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                pass_fds=(board_end, orders),
                # So that Ctrl-C reaches only us. Node ends when its orders do.
                start_new_session=True,
            )
        finally:
            os.close(board_end)
            os.close(orders)
        self.status()

    def unplug(self) -> None:
        """The power goes, and the port with it."""
        self._terminal.unlink()
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
            os.close(self._orders)

    def wait(self) -> None:
        """Block for as long as the board runs."""
        assert self._process
        raise ModecastError(f"the virtual board stopped with status {self._process.wait()}")

    def status(self) -> dict[str, Any]:
        """Counts since it was plugged in; see `status` in node/main.mjs."""
        return self._order("status")

    def reset(self) -> None:
        """Press the reset button."""
        self._order("reset")

    def cut_power(self, at_write: int = 0) -> None:
        """Lose power and boot again: now, or halfway through the n-th change to a file from now.

        The port stays, as it does behind a USB serial adapter.
        """
        self._order("cutPower", at_write)

    def keep_power(self) -> None:
        """Call off a power cut that has not happened yet."""
        self._order("keepPower")

    def overflow(self) -> None:
        """Fill the sensor's FIFO past its end, as a long pause would."""
        self._order_sensor("overflow")

    def fail_i2c(self, transfers: int = 1, after: int = 0) -> None:
        """Let `after` transfers pass, then break off the next ones partway."""
        self._order_sensor("fail_i2c", transfers, after)

    def stick_sensor(self, stuck: bool = True) -> None:
        self._order_sensor("stick_sensor", stuck, outlasts_reset=True)

    def connect_sensor(self, connected: bool = True) -> None:
        """A sensor comes back asleep, with its registers as at power-on."""
        self._order_sensor("connect_sensor", connected, outlasts_reset=True)

    def add_noise(self, share: float, seed: int = 0, inbound: bool = False) -> None:
        """Corrupt, drop or insert this share of the bytes sent, and if asked of those received."""
        self._order("addNoise", share, seed, inbound)

    def emit(self, data: bytes) -> None:
        """Send stray bytes to the host, as a boot ROM does."""
        self._order("emit", list(data))

    def _order_sensor(self, name: str, *arguments: object, outlasts_reset: bool = False) -> None:
        """Takes effect at the next transfer; see port/bus.py."""
        self._order("sensor", outlasts_reset, name, *arguments)

    def _order(self, name: str, *arguments: object) -> dict[str, Any]:
        assert self._process and self._process.stdout, "the board is unplugged"
        try:
            os.write(self._orders, json.dumps([name, *arguments]).encode() + b"\n")
            if not select.select([self._process.stdout], [], [], _ANSWER_SECONDS)[0]:
                raise ModecastError("the virtual board does not answer")
            return json.loads(self._process.stdout.readline())
        except (BrokenPipeError, ValueError) as error:
            raise ModecastError(
                "Node stopped unexpectedly; it must be version 18 or later"
            ) from error
