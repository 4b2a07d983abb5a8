"""A virtual board that has been flashed, and ways to watch it."""

import atexit
import csv
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from modecast_host.commands.demo import DEMO_RECORDING
from modecast_host.device.client import Client
from modecast_host.device.ports import Port
from support import modecast
from virtual_board import PATIENCE, virtual_board


def run(*arguments):
    """The JSON that a command prints."""
    result = modecast(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def running(*arguments, **options):
    return started([sys.executable, "-m", "modecast_host", *map(str, arguments)], **options)


@contextmanager
def started(command, **options):
    """A process that may run until stopped. A wait for it, or for its output, ends in time."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        deadline = threading.Timer(3 * PATIENCE, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def await_words(process, *wanted):
    missing = set(wanted)
    while missing:
        line = process.stdout.readline()
        assert line, missing
        missing -= {words for words in missing if words in line}


@cache
def _scratch():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@cache
def _flashed_files():
    with virtual_board(_scratch()) as board:
        run("flash", "--port", board.port)
    return board.files


@cache
def exercise_model():
    path = _scratch() / "exercises.model"
    run("fit", DEMO_RECORDING, "--horizon", "0.5s", "--labels", "label", "--out", path)
    return path


def flashed_board(folder, recording=DEMO_RECORDING, config=None, **options):
    shutil.copytree(_flashed_files(), folder / "board-files")
    if config:
        (folder / "board-files/modecast.json").write_text(json.dumps({"version": 1} | config))
    return virtual_board(folder, recording, **options)


def describe(board):
    with Client(Port(board.port), patience=PATIENCE) as client:
        return client.describe()


def read_until(line, text):
    """What an open serial port gives, up to `text` and perhaps beyond."""
    heard, deadline = b"", time.monotonic() + PATIENCE
    while text not in heard:
        assert time.monotonic() < deadline, heard[-2000:]
        heard += line.read(max(1, line.in_waiting))
    return heard.decode(errors="replace")


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))
