"""The examples do their jobs. test_docs.py runs the commands that go with them."""

import re
import subprocess
import sys

import numpy as np
import pytest
import serial

from flashed import describe, flashed_board, read_until, run
from modecast_host.commands.demo import DEMO_RECORDING
from support import DATA, ROOT, load, needs_data
from virtual_board import write_recording


def as_main(example):
    return {"main.py": (ROOT / "examples" / f"{example}.py").read_text()}


def said_from_boot(board, last_words):
    """With the board first stopped, so that nothing is left over from before."""
    with serial.Serial(board.port, timeout=0.1) as line:
        line.write(b"\x03")
        read_until(line, b">>> ")
        line.write(b"\x04")
        return read_until(line, last_words)


def on_pc(example, *arguments, **options):
    command = [sys.executable, ROOT / "examples" / f"{example}.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.parametrize(
    ("example", "words"),
    [
        ("callbacks", [b"now regime 1", b"something new"]),
        ("own_loop", [b"main frequencies: [0."]),
        ("with_asyncio", [b"now regime 1", b"samples"]),
    ],
)
def test_each_way_to_use_the_firmware(example, words, tmp_path):
    with flashed_board(tmp_path, put=as_main(example)) as board:
        with serial.Serial(board.port, timeout=0.1) as line:
            for text in words:
                board.reset()
                read_until(line, text)
        assert describe(board)["rate"] == 50


@pytest.mark.parametrize("fan", ["made up", pytest.param("real", marks=needs_data)])
def test_the_alarm_sounds_while_the_fan_runs_otherwise(fan, tmp_path):
    healthy, running, model = (tmp_path / name for name in ("healthy.csv", "fan.csv", "fan.mcm"))
    if fan == "real":
        normal, faster, *_ = np.split(load(DATA / "imu/fan_speeds.csv.gz")[0], 4)
        write_recording(healthy, normal[:1000])
        write_recording(running, np.vstack([normal[1000:2000], faster[:1000], normal[2000:]]))
    else:
        on_pc("make_fan", cwd=tmp_path)
    run("fit", healthy, "--names", "healthy", "--horizon", 25, "--out", model)
    with flashed_board(tmp_path, running, {"channels": 3}, put=as_main("fan_alarm")) as board:
        run("provision", model, "--port", board.port)
        said = said_from_boot(board, b" s\r\nALARM")
    alarm, over = map(float, re.search(r"ALARM at (\S+) s\s+healthy again at (\S+)", said).groups())
    assert 20 < alarm < 26 and 40 < over < 48


def test_forecasts_hide_much_of_a_links_latency():
    stale, ahead = map(float, re.findall(r"\d\.\d+", on_pc("hide_latency", DEMO_RECORDING)))
    assert ahead < 0.8 * stale
