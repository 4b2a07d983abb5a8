"""flash, doctor and bench, and the other ways to install, on the virtual board."""

import json
import shutil
from types import SimpleNamespace

import pytest
import serial

import modecast as core
from flashed import describe, flashed_board, read_until, run
from modecast.plan import Plan
from modecast_host.device import install, ports
from modecast_host.device.rom import build_image
from modecast_host.errors import ModecastError
from support import ROOT, assert_refused, modecast
from virtual_board import mpremote, raw_repl, virtual_board

OWN_MAIN = "print('my own program')\n"


def settings_on(board):
    return json.loads((board.files / "modecast.json").read_text())


def problems(port):
    result = modecast("doctor", "--port", port, "--json")
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["ok"] else 1)
    return " ".join(check["detail"] for check in report["checks"] if not check["ok"])


def test_a_users_files_survive(tmp_path):
    own = {"main.py": OWN_MAIN, "lib/mine.py": "x = 1", "main.py.1.bak": "older"}
    with virtual_board(tmp_path, put=own) as board:
        assert "modecast flash" in problems(board.port)
        assert_refused(modecast("monitor", "--port", board.port), "modecast flash")
        first = run("flash", "--port", board.port)
        assert first["precompiled"] and "main.py is kept" in first["notes"][0]
        assert {name: (board.files / name).read_text() for name in own} == own

        second = run("flash", "--port", board.port, "--replace-main")
        assert second["copied"] == 0
        assert (board.files / "main.py.2.bak").read_text() == OWN_MAIN
        assert (board.files / "main.py.1.bak").read_text() == "older"
        assert (board.files / "main.py").read_text() == (ROOT / "device/main.py").read_text()
        assert not problems(board.port)


def test_options_reach_the_board_and_last(tmp_path):
    tuned = tmp_path / "tuned.json"
    tuned.write_text('{"modecast_settings": 1, "forecaster": {"memory": 41000}}')
    with flashed_board(tmp_path, sensor="lsm6dsox") as board:
        options = "--sda", 6, "--scl", "X'9", "--horizon", "1s", "--settings", tuned
        described = run("flash", "--port", board.port, *options)["board"]
        assert (described["rate"], described["horizon"]) == (52, 52)
        assert described["state_bytes"] == Plan(6, 52, 52, 41000).bytes_with(8)

        described = run("flash", "--port", board.port, "--rate", 100, "--channels", 3)["board"]
        assert (described["rate"], described["horizon"]) == (104, 104)
        assert described["channels"] == ["ax", "ay", "az"]
        before = settings_on(board)
        assert before["scl"] == "X'9"

        assert_refused(modecast("flash", "--port", board.port, "--rate", 5000), "833")
        assert_refused(modecast("flash", "--port", board.port, "--autosave", 1), "spare")
        assert settings_on(board) == before
        assert describe(board)["rate"] == 104


def test_source_and_bytecode_replace_each_other(tmp_path):
    with flashed_board(tmp_path) as board:
        assert not run("flash", "--port", board.port, "--source")["precompiled"]
        assert (board.files / "lib/modecast/plan.py").exists()
        run("flash", "--port", board.port)
        assert not list((board.files / "lib").rglob("*.py"))


def partition(folder, image=b"", size=256 * 1024):
    (folder / "rom").write_bytes(image.ljust(size, b"\xff"))
    return folder / "rom"


def loaded_code(board):
    """Where it comes from, and the heap that it takes."""
    with raw_repl(board, soft_reset=True) as repl:
        repl.exec("import gc, modecast, modecast_device.app; gc.collect()")
        return repl.eval("(__import__('os').listdir('/lib'), gc.mem_alloc())")


def test_code_in_rom_spares_the_heap_and_there_is_only_ever_one_copy(tmp_path):
    rom = partition(tmp_path)
    with flashed_board(tmp_path, rom=rom, put={"lib/mine.py": ""}) as board:
        in_lib, heap = loaded_code(board)
        assert run("flash", "--port", board.port, "--rom", "--watchdog")["copied"]
        again = run("flash", "--port", board.port, "--no-watchdog")
        assert (again["rom"], again["copied"]) == (True, 0)
        left, heap_with_rom = loaded_code(board)
        assert left == ["mine.py"] and heap_with_rom < 0.8 * heap

        # As a power cut would leave it.
        partition(tmp_path, rom.read_bytes()[:8192])
        board.reset()
        assert run("flash", "--port", board.port)["rom"]

        assert not run("flash", "--port", board.port, "--no-rom")["rom"]
        assert loaded_code(board)[0] == in_lib
        assert rom.read_bytes().startswith(build_image({}))


@pytest.mark.parametrize(
    ("content", "size", "words"),
    [({}, 0, "no ROMFS"), ({}, 8192, "has 8,192"), ({"lib/mine.py": b"1"}, 1 << 18, "holds lib")],
)
def test_a_rom_that_is_absent_small_or_the_users_is_left_alone(content, size, words, tmp_path):
    rom = partition(tmp_path, build_image(content), size)
    before = rom.read_bytes()
    with flashed_board(tmp_path, rom=rom if size else None) as board:
        assert_refused(modecast("flash", "--port", board.port, "--rom"), words)
        assert describe(board)["rate"] == 50
    assert rom.read_bytes() == before


def test_a_file_on_the_board_can_stand_in_for_the_sensor(tmp_path):
    put = {"walk.csv": "a,b\n" + "1,2\n2,1\n" * 50}
    with flashed_board(tmp_path, put=put, sensor="none") as board:
        described = run("flash", "--port", board.port, "--sensor", "walk.csv")["board"]
        assert described["channels"] == ["a", "b"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"ulab": False}, "no ulab"),
        ({"sensor": "none"}, "no sensor"),
        ({"chip_id": 0x42}, "0x42"),
        ({"heap": 60_000}, "too little memory"),
    ],
)
def test_each_fault_is_named_and_the_repl_stays(fault, words, tmp_path):
    with flashed_board(tmp_path, **fault) as board:
        if "heap" not in fault:  # the virtual board only reports its heap's size
            with serial.Serial(board.port, timeout=0.1) as line:
                board.reset()
                read_until(line, words.encode())
            assert words in problems(board.port)
            assert_refused(modecast("monitor", "--port", board.port), words)
        assert_refused(modecast("flash", "--port", board.port), words)
        assert "42" in mpremote(board, "eval", "6 * 7")


def test_port_faults_are_named(tmp_path):
    assert "no port" in problems(tmp_path / "absent")
    (tmp_path / "plain").touch()
    assert "as a serial port" in problems(tmp_path / "plain")
    with virtual_board(tmp_path) as board, serial.Serial(board.port, exclusive=True):
        assert "in use" in problems(board.port)


def test_the_port_is_found_and_found_again(monkeypatch, tmp_path):
    def listed(*boards):
        found = [SimpleNamespace(device=str(d), vid=v, serial_number=n) for d, v, n in boards]
        monkeypatch.setattr(ports, "comports", lambda: found)

    listed((tmp_path / "built-in", None, None))
    with pytest.raises(ModecastError, match="no board"):
        ports.Port(None)
    listed((tmp_path / "a", 0x2E8A, "1"), (tmp_path / "b", 0xF055, "2"))
    with pytest.raises(ModecastError, match="several"):
        ports.Port(None)
    listed((tmp_path / "adapter", 0x0403, "3"), (tmp_path / "a", 0x2E8A, "1"))
    port = ports.Port(None)
    assert port.name == str(tmp_path / "a")
    with virtual_board(tmp_path) as board:
        listed((board.port, 0x2E8A, "1"))
        ports.close(port.open(1))
        assert port.name == board.port


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (FileNotFoundError(2, "not found"), "no port COM4"),
        (PermissionError(13, "denied"), "in use"),
    ],
)
def test_port_faults_are_named_as_windows_reports_them(cause, words, monkeypatch):
    def refuse(line):
        raise serial.SerialException(f"could not open port {line.port!r}: {cause!r}")

    board = [SimpleNamespace(device=name, vid=1, serial_number="1") for name in ("COM3", "COM4")]
    monkeypatch.setattr(ports, "comports", lambda: board)
    monkeypatch.setattr(serial.Serial, "open", refuse)
    port = ports.Port("COM4")
    with pytest.raises(ModecastError, match=words):
        port.open(1)
    assert port.name == "COM4"


def test_the_forecaster_is_sized_to_the_heap(tmp_path):
    plan = Plan(6, 25, 50)
    assert install.size_to_heap(plan, {}, 200_000, 4) is plan
    assert 38_000 < install.size_to_heap(plan, {}, 77_000, 4).state_bytes <= 41_000
    with pytest.raises(ModecastError, match="too little memory"):
        install.size_to_heap(plan, {}, 30_000, 4)
    with flashed_board(tmp_path, heap=160_000) as board:
        figures = run("flash", "--port", board.port)
    assert "is cut" in figures["notes"][0]
    assert figures["board"]["state_bytes"] < plan.bytes_with(8)


def test_the_watchdog_is_opt_in_and_does_not_stop_a_flash(tmp_path):
    with flashed_board(tmp_path, speed=1) as board:
        assert not settings_on(board)["watchdog"]
        run("flash", "--port", board.port, "--watchdog")
        run("flash", "--port", board.port, "--no-watchdog")
        assert board.status()["watchdog_resets"] == 0


def test_package_json_lists_every_file():
    package = json.loads((ROOT / "package.json").read_text())
    assert package["version"] == core.__version__
    assert sorted(package["urls"]) == sorted(
        [path.relative_to(ROOT / top).as_posix(), path.relative_to(ROOT).as_posix()]
        for top in ("shared", "device")
        for path in (ROOT / top).glob("*/**/*.py")
    )


@pytest.mark.parametrize(
    "command",
    [
        "mip install ./package.json + cp device/main.py :",
        "cp -r shared/modecast device/modecast_device device/main.py :",
    ],
)
def test_mpremote_alone_installs_it_as_documented(command, tmp_path):
    assert f"mpremote {command} + reset" in (ROOT / "docs/boards.md").read_text()
    clone = tmp_path / "clone"
    for folder in "shared", "device":
        shutil.copytree(ROOT / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "package.json", clone)
    with virtual_board(tmp_path) as board:
        mpremote(board, *command.split(), "+", "reset", cwd=clone)
        assert describe(board)["horizon"] == 25


def test_bench_measures_a_board_and_leaves_it_as_it_was(tmp_path):
    with virtual_board(tmp_path, put={"main.py": OWN_MAIN}) as board:
        figures = run("bench", "--port", board.port, "--samples", 48)
        assert [path.name for path in board.files.iterdir()] == ["main.py"]
    assert set(figures["us_per_sample"]) == {"modecast", "rls", "textbook_dmd"}
    assert figures["live_bytes"]["modecast"] == pytest.approx(
        Plan(6, 25, 50).bytes_with(8), rel=0.3
    )
