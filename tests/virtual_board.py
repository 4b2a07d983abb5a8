"""Start a virtual board for a test, and talk to it as a user would."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from mpremote.transport_serial import SerialTransport

import modecast
import modecast_device
from modecast_device.sensors.source import AXES
from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.virtual.board import VirtualBoard

PATIENCE = 60  # seconds, for a loaded machine


def virtual_board(folder, recording=DEMO_RECORDING, *, put=None, libraries=False, **options):
    """A VirtualBoard to use in a `with` block: at speed 0, with its port and files in `folder`.

    `put` maps paths to text that is on the board when it first boots, and `libraries` copies the
    sources of the core and the firmware to /lib.
    """
    files = folder / "board-files"
    for package in (modecast, modecast_device) if libraries else ():
        shutil.copytree(
            Path(package.__file__).parent,
            files / "lib" / package.__name__,
            ignore=shutil.ignore_patterns("__pycache__"),
            dirs_exist_ok=True,
        )
    for name, text in (put or {}).items():
        (files / name).parent.mkdir(parents=True, exist_ok=True)
        (files / name).write_text(text)
    options = {"speed": 0, "files": files, "link": folder / "board-port"} | options
    return VirtualBoard(recording, **options)


def write_recording(path, values, rate=50):
    table = np.column_stack([np.arange(len(values)) / rate, values])
    header = ",".join(("t", *AXES[: values.shape[1]]))
    np.savetxt(path, table, "%.9g", ",", header=header, comments="")
    return path


def mpremote(board, *arguments, **options):
    """Run the mpremote command, and return what it printed."""
    command = [sys.executable, "-m", "mpremote", "connect", board.port, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class _PatientTransport(SerialTransport):
    def follow(self, timeout, data_consumer=None):
        return super().follow(PATIENCE, data_consumer)


@contextmanager
def raw_repl(board, soft_reset=False):
    """Interrupt the board, and yield mpremote's transport, for `.exec` and `.eval`."""
    transport = _PatientTransport(board.port)
    try:
        transport.enter_raw_repl(soft_reset=soft_reset, timeout_overall=PATIENCE)
        yield transport
    finally:
        transport.close()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
