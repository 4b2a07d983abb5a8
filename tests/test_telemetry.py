"""log and monitor, against the firmware on the virtual board."""

import json
import os
import random
import resource
import signal
import subprocess
import time
from types import SimpleNamespace

import numpy as np
import pytest
import serial

from flashed import (
    await_words,
    describe,
    exercise_model,
    flashed_board,
    read_until,
    rows_of,
    run,
    running,
)
from modecast import wire
from modecast_host.device import recorder
from modecast_host.device.client import Client, RefusedError
from modecast_host.device.messages import Frame, Gap, Sample, Splitter, Status, interpret
from modecast_host.device.ports import Port
from modecast_host.device.telemetry import Telemetry
from modecast_host.recording import Recording
from modecast_host.recording.logfile import open_log
from modecast_host.scoring import Scorer
from support import assert_refused, modecast
from virtual_board import PATIENCE, mpremote, virtual_board, wait_until, write_recording

AXES = ("ax", "ay", "az", "gx", "gy", "gz")
STEP = 9.80665 / 2048


def columns(rows, suffix=""):
    return np.array([[float(row[axis + suffix] or "nan") for axis in AXES] for row in rows])


def logged_score(rows):
    scorer = Scorer(6, 25, 50)
    forecast = columns(rows, "_forecast")
    scorer.add(columns(rows), forecast, columns(rows, "_hi") - forecast)
    return scorer.scores().score


@pytest.fixture
def counter(tmp_path):
    """A recording whose ax counts the rows, in the sensor's steps."""
    values = np.random.default_rng(0).normal(size=(1000, 6))
    values[:, 0] = np.arange(1000) * STEP
    return write_recording(tmp_path / "counter.csv", values)


def logging(board, out, **options):
    return running("log", "--json", "--port", board.port, "--out", out, **options)


def await_rows(out, count=50):
    def lines():
        return out.read_bytes().count(b"\n") if out.exists() else 0

    goal = lines() + count
    wait_until(lambda: lines() >= goal)


def until(batches, wanted):
    deadline = time.monotonic() + PATIENCE
    while not (found := [message for message in next(batches) if wanted(message)]):
        assert time.monotonic() < deadline
    return found[0]


def test_from_a_bare_board_to_forecasts_that_match_simulate(tmp_path):
    first, model, second = tmp_path / "first.csv", tmp_path / "m.model", tmp_path / "second.csv"
    with virtual_board(tmp_path) as board:
        port = "--port", board.port
        run("flash", *port)
        assert run("log", *port, "--out", first, "--samples", 3000)["lost"] == {}
        run("fit", first, "--horizon", "0.5s", "--out", model)
        run("provision", model, *port)
        assert run("log", *port, "--out", second, "--samples", 6000, "--restart")["lost"] == {}
        assert_refused(modecast("log", *port, "--out", first), "exists")
    simulated = run("simulate", second, "--horizon", "0.5s", "--model", model)
    assert (simulated["channels"], simulated["rows"]) == (list(AXES), 6000)
    assert logged_score(rows_of(second)) == pytest.approx(simulated["score"], rel=0.01)


@pytest.mark.parametrize("name", ["run.csv", "run.mcap"])
def test_simulate_takes_a_boards_options_from_its_log(name, tmp_path):
    config = {"channels": 3, "memory": 25_000, "forecaster": {"experts": "dmd"}}
    log, again = tmp_path / name, tmp_path / "again.csv"
    with flashed_board(tmp_path, config=config) as board:
        run("log", "--port", board.port, "--out", log, "--samples", 400, "--restart")
    summary = run("simulate", log, "--out", again)
    assert summary["lean"] and summary["settings"]["experts"] == "dmd"
    assert run("simulate", log, "--experts", "all")["settings"]["experts"] == "all"
    if log.suffix == ".csv":
        logged, simulated = (float(rows_of(path)[-1]["ay_forecast"]) for path in (log, again))
        assert simulated == pytest.approx(logged, abs=0.01)


def test_named_forecasts_fit_a_uart(tmp_path):
    with flashed_board(tmp_path) as board:
        run("provision", exercise_model(), "--port", board.port)
        with Client(Port(board.port)) as client:
            heard, deadline = b"", time.monotonic() + PATIENCE
            while len(heard) < 200_000 and time.monotonic() < deadline:
                client.listen(wire.EVERYTHING)
                heard += client._transport.serial.read(50_000)
    frames = [frame for frame in Splitter().feed(heard) if isinstance(frame, Frame)]
    samples = [interpret(frame, 0, 6) for frame in frames if frame.kind == wire.SAMPLE]
    assert any(sample.regime_name for sample in samples)
    # Ten bits to a byte.
    assert len(heard) / len(samples) * 50 * 10 < 115_200


@pytest.mark.parametrize("inbound", [False, True])
def test_a_noisy_link_logs_no_wrong_value_and_counts_every_loss(inbound, counter, tmp_path):
    chatter = "from modecast_device.app import App\n"
    chatter += "App(on_sample=lambda s, f: s[1] > 1.5 and print('#stray', s[0], end='')).run()"
    out = tmp_path / "log.csv"
    with flashed_board(tmp_path, counter, put={"main.py": chatter}) as board:
        board.add_noise(0.01, seed=3, inbound=inbound)
        board.emit(b"ets Jun  8 2016 00:22:57\r\n\xff\x00#rst:0x1 (POWERON_RESET)")
        figures = run("log", "--port", board.port, "--out", out, "--samples", 1500)
    rows = rows_of(out)
    samples = [row for row in rows if row["ax"]]
    places = np.array([round(float(row["t"]) * 50) for row in samples])
    logged, truth = columns(samples), np.loadtxt(counter, delimiter=",", skiprows=1)[:, 1:]
    counts = np.round(logged[:, 0] / STEP).astype(int)
    assert np.abs(logged - truth[counts]).max() < STEP
    lost = sum(int(row["gap"] or 0) for row in rows)
    assert (
        lost
        == sum(figures["lost"].values())
        == places[-1] + 1 - round(float(rows[0]["t"]) * 50) - 1500
    )
    assert lost > 1500
    assert len(set((counts - places) % 1000)) == 1


def test_log_goes_on_after_a_reset_an_unplug_and_a_ctrl_c(tmp_path):
    out = tmp_path / "log.csv"
    with flashed_board(tmp_path, speed=5) as board, logging(board, out) as process:
        await_rows(out)
        board.reset()
        wait_until(lambda: "reset" in out.read_text())
        board.unplug()
        board.plug_in()
        wait_until(lambda: out.read_text().count("reset") == 2)
        port = os.open(board.port, os.O_WRONLY | os.O_NOCTTY)
        os.write(port, b"\x03")
        os.close(port)
        wait_until(lambda: out.read_text().count("reset") == 3)
        await_rows(out)
        process.send_signal(signal.SIGINT)
        figures = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert (process.returncode, figures["resets"]) == (0, 3)
    assert np.all(np.diff([float(row["t"]) for row in rows_of(out)]) > 0)
    assert run("simulate", out, "--horizon", 25)["channels"] == list(AXES)


def test_log_stops_if_another_kind_of_board_comes_back(tmp_path):
    out = tmp_path / "log.csv"
    with (
        flashed_board(tmp_path, speed=5) as board,
        logging(board, out, stderr=subprocess.PIPE) as process,
    ):
        await_rows(out)
        (board.files / "modecast.json").write_text('{"version": 1, "rate": 25}')
        board.reset()
        assert "came back with rate 25" in process.communicate(timeout=PATIENCE)[1]


@pytest.mark.parametrize("name", ["log.csv", "log.mcap"])
def test_a_killed_log_opens_with_only_true_samples(name, counter, tmp_path):
    out = tmp_path / name
    with flashed_board(tmp_path, counter) as board, logging(board, out) as process:
        wait_until(lambda: out.exists() and out.stat().st_size > 20_000)
        time.sleep(random.Random(name).uniform(0, 0.3))
        process.kill()
        process.wait()
    counts = np.round(Recording(out).read().values[:, 0] / STEP)
    assert set(np.diff(counts) % 1000) == {1}


def copy_samples(out, count, between, monkeypatch):
    """Log samples that come at 50 Hz by a clock of our own, and call `between` after each."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(recorder, "time", clock)

    def batches():
        for index in range(count):
            clock.now = index / 50
            yield [Sample(index, (index,), (0,), (1,), 0, "", 0)]
            between(index, log)

    with open_log(out, ["ax"], 50, 25) as log:
        telemetry = SimpleNamespace(batches=batches, board={"rate": 50})
        recorder._copy(telemetry, log, None, {"samples": 0, "lost": {}})


def test_the_file_never_lacks_half_a_second(tmp_path, monkeypatch):
    out, lacking = tmp_path / "log.csv", []
    copy_samples(out, 200, lambda i, _: lacking.append(i + 1 - len(rows_of(out))), monkeypatch)
    assert 0 < max(lacking) < 25


def test_ctrl_c_inside_a_flush_loses_nothing(tmp_path, monkeypatch):
    out, written = tmp_path / "log.csv", []

    def interrupt_the_next_write(index, log):
        written.append(index)
        if index == 0:
            write = log._write_at_end
            log._write_at_end = lambda data: (signal.raise_signal(signal.SIGINT), write(data))

    with pytest.raises(KeyboardInterrupt):
        copy_samples(out, 200, interrupt_the_next_write, monkeypatch)
    assert len(rows_of(out)) == len(written) + 1


@pytest.mark.parametrize("name", ["log.csv", "log.mcap"])
def test_a_full_disk_ends_the_log_whole(name, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with flashed_board(tmp_path) as board:
        result = modecast("log", "--port", board.port, "--out", tmp_path / name, preexec_fn=limit)
    assert_refused(result, "cannot write")
    assert sum(len(chunk.values) for chunk in Recording(tmp_path / name).chunks()) > 100


def test_sensor_faults_arrive_as_gaps_with_their_reason(tmp_path):
    with (
        flashed_board(tmp_path) as board,
        Telemetry(Port(board.port), wire.EVERYTHING) as telemetry,
    ):
        batches = telemetry.batches()
        faults = {"overflow": board.overflow, "i2c": board.fail_i2c, "stuck": board.stick_sensor}
        for reason, cause in faults.items():
            until(batches, lambda message: isinstance(message, Sample))
            cause()
            until(batches, lambda m, reason=reason: isinstance(m, Gap) and m.reason == reason)
        status = until(batches, lambda message: isinstance(message, Status) and message.stuck)
        assert status.overflows and status.i2c_errors
        assert not [m for _ in range(10) for m in next(batches) if isinstance(m, Sample)]
        board.stick_sensor(False)
        until(batches, lambda message: isinstance(message, Sample))


def test_at_speed_0_a_reader_that_pauses_loses_nothing(tmp_path):
    with (
        flashed_board(tmp_path) as board,
        Telemetry(Port(board.port), wire.EVERYTHING) as telemetry,
    ):
        batches = telemetry.batches()
        until(batches, lambda message: isinstance(message, Sample))
        time.sleep(4)  # longer than the lease
        until(batches, lambda message: isinstance(message, Sample) and message.index > 2000)
    assert not telemetry.timeline.lost


def test_the_board_is_silent_without_a_heartbeat_and_mpremote_gets_in(tmp_path):
    with flashed_board(tmp_path, speed=4) as board:
        describe(board)
        with Client(Port(board.port)) as client:
            client.listen(wire.EVERYTHING)
            wait_until(client.receive)

            def is_quiet():
                client._transport.serial.reset_input_buffer()
                before = board.status()
                wait_until(lambda: board.status()["row"] > before["row"] + 60)
                return board.status()["bytes_sent"] == before["bytes_sent"]

            wait_until(is_quiet)
        assert "42" in mpremote(board, "eval", "6 * 7")
        assert describe(board)["sensor"] == "MPU-6050"


def test_a_board_that_cannot_keep_up_says_what_it_could_hold(tmp_path):
    slow = "import time\nfrom modecast_device.app import App\n"
    slow += "App(on_sample=lambda sample, forecast: time.sleep_ms(45)).run()"
    with flashed_board(tmp_path, put={"main.py": slow}, speed=2) as board:
        with serial.Serial(board.port, timeout=0.1) as line:
            board.reset()
            said = read_until(line, b" Hz\r\n")
        assert 8 <= int(said.split("could hold ")[1].split()[0]) <= 20
        assert "cannot keep up" in modecast("doctor", "--port", board.port).stdout


def test_an_update_that_finds_no_memory_is_a_gap(tmp_path):
    main = """
from modecast_device.app import App
app = App()
update = app.forecaster.update
def sometimes(sample):
    if app.index % 100 == 0:
        raise MemoryError
    return update(sample)
app.forecaster.update = sometimes
app.run()
"""
    with flashed_board(tmp_path, put={"main.py": main}) as board:
        figures = run("log", "--port", board.port, "--out", tmp_path / "log.csv", "--samples", 990)
    assert figures["lost"] in ({"memory": 9}, {"memory": 10})


def test_damaged_requests_do_not_stop_the_firmware(tmp_path):
    with flashed_board(tmp_path) as board, Client(Port(board.port), start=False) as client:
        client.describe()
        session = client.session
        client._write(b"#A\n#AB\n#ABC\n#====\n\n#\xff\xfe\n" + b"x" * 300 + b"\n")
        with pytest.raises(RefusedError):
            client.request(wire.DESCRIBE, 2**32 - 1)
        client.describe()
        assert client.session == session


def test_monitor_shows_the_motion(tmp_path):
    t = np.arange(1000)[:, None] / 50
    noise = np.random.default_rng(0).normal(size=(1000, 6))
    swing = write_recording(
        tmp_path / "swing.csv", np.sin(2 * np.pi * 1.3 * t + range(6)) + noise / 20
    )
    terminal = os.environ | {"TTY_COMPATIBLE": "1", "TERM": "xterm", "PYTHONUTF8": "1"}
    with flashed_board(tmp_path, swing) as board:
        with running("monitor", "--port", board.port, "--json") as monitor:
            figures = next(each for each in map(json.loads, monitor.stdout) if each["t"] > 40)
        with running("monitor", "--port", board.port, env=terminal) as monitor:
            words = "█", "rad/s", "regime", "main frequency 1.", "novelty", "naive", "load", "lost"
            await_words(monitor, *words)
        assert "lost" in modecast("monitor", "--port", board.port, "--seconds", 0).stdout
    assert figures["frequency"] == pytest.approx(1.3, abs=0.05)
    assert figures["rmse"]["modecast"] < 0.3 * figures["rmse"]["mean"]
