"""The virtual board behaves as a board does, to unmodified mpremote and pyserial."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import serial

from modecast_host.errors import ModecastError
from support import assert_refused, modecast, waves
from virtual_board import PATIENCE, mpremote, raw_repl, virtual_board, wait_until, write_recording


@pytest.fixture
def recording(tmp_path):
    return write_recording(tmp_path / "waves.csv", waves([1.3], 10, channels=6))


@pytest.fixture
def board(tmp_path, recording):
    with virtual_board(tmp_path, recording, libraries=True) as running:
        yield running


def connect(board):
    return serial.Serial(board.port, timeout=PATIENCE)


def read_through(port, ending):
    data = port.read_until(ending)
    assert data.endswith(ending), data
    return data


def start_main(board, port, source):
    (board.files / "main.py").write_text('print("started")\n' + source)
    port.write(b"\x04")
    read_through(port, b"started\r\n")


def test_mpremote_copies_runs_installs_and_mounts(tmp_path, recording):
    blob = np.random.default_rng(0).bytes(20_000)
    (tmp_path / "blob").write_bytes(blob)
    (tmp_path / "answer.py").write_text("VALUE = 42\n")
    (tmp_path / "script.py").write_text("import pkg.answer\nprint(pkg.answer.VALUE)\n")
    (tmp_path / "package.json").write_text(json.dumps({"urls": [["pkg/answer.py", "answer.py"]]}))
    with virtual_board(tmp_path, recording) as board:
        steps = "cp blob : + cp :blob back + mip install ./package.json + run script.py"
        assert mpremote(board, *steps.split(), cwd=tmp_path).endswith("42\n")
        mounted = ["mount", ".", "exec", "import answer; print(answer.VALUE + 1)"]
        assert "43" in mpremote(board, *mounted, cwd=tmp_path)
        assert (board.files / "blob").read_bytes() == (tmp_path / "back").read_bytes() == blob


def test_start_up_scripts_run_at_each_kind_of_reset_but_not_for_mpremote(tmp_path, recording):
    note = "import machine\nwith open('log', 'a') as f: f.write('{}%d ' % machine.reset_cause())\n"
    put = {"boot.py": note.format("boot"), "main.py": note.format("main")}
    with virtual_board(tmp_path, recording, put=put) as board:
        log = board.files / "log"
        wait_until(lambda: log.exists() and log.read_text() == "boot1 main1 ")
        mpremote(board, "exec", "pass", "+", "reset")
        wait_until(lambda: log.read_text() == "boot1 main1 boot1 boot2 main2 ")
        board.unplug()
        assert not os.path.lexists(tmp_path / "board-port")
        board.plug_in()
        wait_until(lambda: log.read_text().endswith("main2 boot1 main1 "))


def test_files_fail_with_a_boards_error_codes_and_stay_in_their_folder(board, tmp_path):
    with raw_repl(board) as repl:
        repl.exec(
            "import os\n"
            "def code(action, *arguments):\n"
            "    try: action(*arguments)\n"
            "    except OSError as error: return error.errno\n"
            "def put(path, data):\n"
            "    with open(path, 'wb') as file: file.write(data)\n"
            "put('../../up', b'0123456789'); os.chdir('lib')\n"
            "file = open('../up'); file.seek(-3, 2)"
        )
        assert repl.eval("(file.read(), file.tell(), os.getcwd())") == ("789", 10, "/lib")
        assert repl.eval("(code(open, 'absent'), code(os.stat, 'absent'))") == (2, 2)
        assert repl.eval("(code(os.mkdir, '/lib'), code(os.rmdir, '/lib'))") == (17, 39)
        assert repl.eval("[code(put, name, bytes(1_200_000)) for name in 'abc']") == [
            None,
            None,
            28,
        ]
    assert (board.files / "up").exists()
    assert not (tmp_path / "up").exists()


@pytest.mark.parametrize(
    ("write", "left"),
    [
        (1, {"model": "old"}),
        (2, {"model": "old", "draft": "ne"}),
        (3, {"model": "old", "draft": "new!"}),
    ],
)
def test_power_cut_tears_the_chosen_write(tmp_path, recording, write, left):
    with virtual_board(tmp_path, recording, put={"model": "old"}) as board, raw_repl(board) as repl:
        board.cut_power(at_write=write)
        repl.exec_raw_no_follow(
            "import os\n"
            "try:\n"
            "    with open('draft', 'w') as file: file.write('new!')\n"
            "    os.rename('draft', 'model')\n"
            "finally:\n"
            "    open('too late', 'w')"
        )
        wait_until(lambda: board.status()["power_cuts"] == 1)
        assert {path.name: path.read_text() for path in board.files.iterdir()} == left


def test_text_streams_translate_line_ends_and_buffers_do_not(board):
    with connect(board) as port:
        start_main(
            board,
            port,
            "import select, sys\n"
            "poller = select.poll(); poller.register(sys.stdin, select.POLLIN)\n"
            "print(poller.poll(0), poller.poll(5), 'go')\n"
            "poller.poll()\n"
            "print(repr(sys.stdin.read(2)), sys.stdin.buffer.read(2))\n"
            "sys.stdout.buffer.write(b'\\n\\xff.')\n",
        )
        assert read_through(port, b"go\r\n") == b"[] [] go\r\n"
        port.write(b"a\rb\r")
        assert read_through(port, b".") == b"'a\\n' b'b\\r'\r\n\n\xff."


@pytest.mark.parametrize(
    "source",
    [
        "from time import *\nsleep(1000)",
        "import sys\nsys.stdin.read(1)",
        "import asyncio\nasync def main(): await asyncio.sleep(1000)\nasyncio.run(main())",
        "while True: pass",
        "import time\nwhile True: time.time()",
    ],
)
def test_ctrl_c_gets_through(board, source):
    with connect(board) as port:
        start_main(board, port, source + "\nprint('went on')")
        time.sleep(0.1)
        port.write(b"\x03")
        printed = read_through(port, b">>> ")
    assert b"KeyboardInterrupt" in printed
    assert b"went on" not in printed


@pytest.mark.parametrize("hang", ["time.sleep(1000)", "while True: pass"])
def test_watchdog_resets_a_board_that_stops_feeding_it(tmp_path, recording, hang):
    main = (
        "import machine, time\n"
        "if machine.reset_cause() != machine.WDT_RESET:\n"
        "    machine.WDT(timeout=200)\n"
        f"    {hang}\n"
    )
    with virtual_board(tmp_path, recording, put={"main.py": main}) as board:
        assert wait_until(lambda: board.status()["watchdog_resets"]) == 1


def test_a_crash_of_the_interpreter_leaves_the_repl_reachable(board):
    with connect(board) as port:
        start_main(board, port, "import uctypes\nprint(uctypes.bytes_at(1 << 29, 4))")
        assert b"crashed" in read_through(port, b">>> ")
    assert mpremote(board, "eval", "6 * 7") == "42\n"


_GARBAGE = """
import asyncio, gc, time
from ulab import numpy as np
kept = []
def work(turn):
    kept.append([turn, str(turn), np.ones(4000) * turn])
    if len(kept) > 5:
        number, text, array = kept.pop(0)
        assert text == str(number) and array[-1] == number
"""
_LOOPS = {
    "plain": "for turn in range(10_000): work(turn); time.sleep_ms(0)",
    "asyncio": (
        "async def main():\n"
        "    for turn in range(10_000): work(turn); await asyncio.sleep_ms(0)\n"
        "asyncio.run(main())"
    ),
    "closure": (
        "def make(turns):\n"
        "    def loop():\n"
        "        for turn in range(turns): work(turn); time.sleep_ms(0)\n"
        "    return loop\n"
        "make(10_000)()"
    ),
}


@pytest.mark.parametrize("shape", _LOOPS)
def test_a_loop_that_never_returns_is_collected(board, shape):
    """Each makes 640 MB of garbage, which is more than the interpreter may hold."""
    with connect(board) as port:
        start_main(board, port, _GARBAGE + _LOOPS[shape] + "\nprint('finished')")
        assert read_through(port, b">>> ").startswith(b"finished")
    # Collections are timed, so the peak depends on how much a machine makes between two.
    if shape != "closure":
        assert board.status()["memory_bytes"] < 400e6


def test_collecting_after_every_sample_changes_no_forecast(board):
    with raw_repl(board) as repl:
        repl.exec(
            "import gc, math\n"
            "from modecast import Forecaster\n"
            "def forecasts(between):\n"
            "    forecaster = Forecaster(3, 10, 50)\n"
            "    for i in range(400):\n"
            "        ahead = forecaster.update([math.sin(i / 5 + c) for c in range(3)])\n"
            "        between()\n"
            "        yield ahead[0]\n"
            "collected = [value for value in forecasts(gc.collect)]\n"
            "left_alone = [value for value in forecasts(int)]"
        )
        assert board.status()["collections"] >= 400
        assert repl.eval("collected == left_alone")


def test_a_loop_inside_any_kind_of_import_is_collected(board):
    for name in ("source", "compiled", "member"):
        (board.files / "lib" / f"{name}.py").write_text("import gc\ngc.collect()\n")
    subprocess.run([sys.executable, "-m", "mpy_cross", board.files / "lib/compiled.py"], check=True)
    (board.files / "lib/compiled.py").unlink()
    with raw_repl(board) as repl:
        for statement in ("import source", "import compiled", "from lib import member"):
            before = board.status()["collections"]
            repl.exec(statement)
            assert board.status()["collections"] > before, statement


def test_free_memory_follows_what_is_live(board):
    with raw_repl(board) as repl:
        repl.exec("import gc; gc.collect(); before = gc.mem_free()")
        repl.exec("block = bytearray(50_000); gc.collect(); after = gc.mem_free()")
        before, after = repl.eval("(before, after)")
    assert 390_000 < before <= 400_000
    assert before - after == pytest.approx(50_000, abs=2000)


def test_the_clock_follows_the_speed(tmp_path, recording):
    with virtual_board(tmp_path, recording, speed=100) as board, raw_repl(board) as repl:
        start = time.monotonic()
        repl.exec("import time; start = time.ticks_ms(); time.sleep(100)")
        ticks = repl.eval("time.ticks_diff(time.ticks_ms(), start)")
        assert 100_000 <= ticks <= 100_000 * (time.monotonic() - start)


def test_the_clock_stands_still_while_the_board_gets_no_processor(board):
    with connect(board) as port:
        start_main(
            board,
            port,
            "import select, sys, time\n"
            "longest, then = 0, time.ticks_ms(); print('go')\n"
            "while not select.select([sys.stdin], [], [], 0.01)[0]:\n"
            "    now = time.ticks_ms(); longest = max(longest, now - then); then = now\n"
            "print(max(longest, time.ticks_ms() - then))",
        )
        read_through(port, b"go\r\n")
        board._process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        board._process.send_signal(signal.SIGCONT)
        port.write(b" ")
        assert int(read_through(port, b"\n")) < 1000


def test_a_board_without_ulab(tmp_path, recording):
    with virtual_board(tmp_path, recording, ulab=False) as board, raw_repl(board) as repl:
        assert b"ImportError" in repl.exec_raw("from ulab import numpy")[1]


def test_link_noise_spoils_the_share_asked_for(board):
    with connect(board) as port:
        start_main(board, port, "import sys\nfor _ in 'ab': print(sys.stdin.read(1) * 20_000)")
        board.add_noise(0.01, seed=1)
        port.write(b"x")
        received = port.read(19_000)
        assert 80 < len(received.replace(b"x", b"")) < 180  # a third of the faults are drops


def test_the_command_prints_its_port_and_cleans_up_when_stopped(tmp_path, recording):
    link, files = tmp_path / "port", tmp_path / "files"
    link.symlink_to("/dev/pts/999999")  # as a killed board leaves it
    arguments = ["board", recording, "--link", link, "--files", files]
    command = [sys.executable, "-m", "modecast_host", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline().strip() == os.readlink(link)
            with serial.Serial(str(link), timeout=PATIENCE) as port:
                port.write(b"open('kept', 'w').write('abc')\r")
                read_through(port, b"3\r\n")
            assert_refused(modecast(*arguments), "running board")
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert not os.path.lexists(link)
    assert (files / "kept").read_text() == "abc"


def test_a_system_without_pseudo_terminals_is_told_so(tmp_path, recording, monkeypatch):
    monkeypatch.delattr(os, "openpty")
    with pytest.raises(ModecastError, match="on Windows, use WSL"):
        virtual_board(tmp_path, recording)


def test_bad_input_is_refused(tmp_path, recording):
    precious = tmp_path / "precious"
    precious.write_text("mine")
    assert_refused(modecast("board", recording, "--link", precious), "exists already")
    assert precious.read_text() == "mine"
    assert_refused(modecast("board", recording, "--speed", "nan"), "speed")
    untimed = tmp_path / "untimed.csv"
    untimed.write_text("ax,ay,az\n1,2,3\n4,5,6\n")
    with pytest.raises(ModecastError, match="--rate"):
        virtual_board(tmp_path, untimed)
