"""Models on a board: provision, pull, autosave, and the two slots."""

import io
import struct
from types import SimpleNamespace

import pytest

from flashed import await_words, describe, exercise_model, flashed_board, rows_of, run, running
from modecast import Forecaster, wire
from modecast_device import slots
from modecast_host.device import models
from modecast_host.device.client import Client, RefusedError
from modecast_host.device.ports import Port
from modecast_host.errors import ModecastError
from modecast_host.models.files import ModelFile
from support import assert_refused, exercises, modecast
from virtual_board import wait_until

AXES = ("ax", "ay", "az", "gx", "gy", "gz")


def small_model(channels=AXES[:3], rate=50, start=0):
    forecaster = Forecaster(len(channels), 25, rate)
    for sample in exercises(start, start + 500)[:, : len(channels)]:
        forecaster.update(sample)
    return ModelFile.of(forecaster, channels)


def provision(board, model):
    models.provision(Port(board.port), model, lambda share: None)


def save(board):
    with Client(Port(board.port)) as client:
        client.request(wire.SAVE)


def test_a_model_outlasts_a_power_cut_and_can_be_pulled(tmp_path):
    with flashed_board(tmp_path, speed=1) as board:
        sent = run("provision", exercise_model(), "--port", board.port)
        board.cut_power()
        assert describe(board)["model"] == ModelFile.read(exercise_model()).header["checksum"]
        pulled = run("pull", tmp_path / "learnt.model", "--port", board.port, "--save")
        names = [
            {regime["name"] for regime in m["regimes"]} - {""} for m in (sent["model"], pulled)
        ]
        assert len(names[0]) == 7 and names[0] == names[1]
        saved = describe(board)["model"]
        assert saved == ModelFile.read(tmp_path / "learnt.model").header["checksum"]
        board.cut_power()
        assert describe(board)["model"] == saved
        assert len(list(board.files.glob("modecast.slot*"))) == 2
        assert not list(board.files.glob("modecast.[io]*"))


def test_an_unfit_model_is_refused_by_the_host_and_by_the_board(tmp_path):
    own = small_model(AXES)
    newer = own.data[:8] + struct.pack("<H", 99) + own.data[10:]
    unfit = {"channels": small_model().data, "rate": small_model(AXES, 100).data, "99": newer}
    with flashed_board(tmp_path) as board:
        provision(board, own)
        for reason, data in unfit.items():
            (tmp_path / "m").write_bytes(data)
            assert_refused(modecast("provision", tmp_path / "m", "--port", board.port), reason)
            with Client(Port(board.port)) as client, pytest.raises(RefusedError, match=reason):
                client.write_file(data)
                client.request(wire.COMMIT)
            assert describe(board)["model"] == own.header["checksum"]
        board.reset()
        assert describe(board)["model"] == own.header["checksum"]


def test_an_awkward_name_stays_text(tmp_path):
    name = "=HYPERLINK(\"x\"), 'é' [red]"
    cell = '"' + name.replace('"', '""') + '"'
    rows = [f"{i / 50},{','.join(map(str, row))},{cell}" for i, row in enumerate(exercises(0, 900))]
    recording = tmp_path / "named.csv"
    recording.write_text("\n".join([f"t,{','.join(AXES)},label", *rows]), encoding="utf-8")
    run("fit", recording, "--horizon", 25, "--labels", "label", "--out", tmp_path / "m")
    with flashed_board(tmp_path, recording) as board:
        run("provision", tmp_path / "m", "--port", board.port)
        run("log", "--port", board.port, "--out", tmp_path / "log.csv", "--samples", 900)
        with running("monitor", "--port", board.port, "--events") as monitor:
            await_words(monitor, name)
    assert {row["regime_name"] for row in rows_of(tmp_path / "log.csv")} - {""} == {"'" + name}


@pytest.mark.parametrize("action", ["provision", "save"])
def test_a_power_cut_at_any_write_leaves_the_old_model_or_the_new(action, tmp_path):
    # One channel, for a short model: each write costs a boot.
    oldest, old, new = (small_model(AXES[:1], start=start) for start in (0, 3000, 6000))
    put = {"one.csv": "ax\n1\n2\n"}
    with flashed_board(tmp_path, config={"replay": "one.csv"}, put=put) as board:
        provision(board, oldest)
        provision(board, old)
        stored = {path: path.read_bytes() for path in board.files.glob("modecast.slot*")}
        for write in range(1, 1000):
            cuts = board.status()["power_cuts"]
            board.cut_power(at_write=write)
            with Client(Port(board.port)) as client:
                if not attempt(board, client, action, new, cuts):
                    break
                booted = client.describe()["model"]
            if booted != old.header["checksum"]:
                assert booted == new.header["checksum"] or action == "save"
                assert booted == ModelFile.parse("", newest_slot(board)[12:]).header["checksum"]
                for path, data in stored.items():
                    path.write_bytes(data)
                board.reset()
        board.keep_power()
        assert 5 < write < 999
        assert newest_slot(board) not in stored.values()
        written = ModelFile.parse("", newest_slot(board)[12:])
        assert describe(board)["model"] == written.header["checksum"]


def attempt(board, client, action, model, cuts):
    """True if the power was cut. The request is then dropped, where a user's would be repeated."""
    hear = client._read

    def hear_until_cut():
        replies = hear()
        if not replies and board.status()["power_cuts"] > cuts:
            raise ModecastError
        return replies

    client._read = hear_until_cut
    try:
        if action == "provision":
            client.write_file(model.data)
        client.request(wire.COMMIT if action == "provision" else wire.SAVE)
    except ModecastError:
        pass
    del client._read
    return board.status()["power_cuts"] > cuts


def newest_slot(board):
    contents = [path.read_bytes() for path in board.files.glob("modecast.slot*")]
    return max(contents, key=lambda data: int.from_bytes(data[4:8], "little"))


def test_any_corrupt_byte_in_a_slot_leaves_the_other(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = SimpleNamespace(channels=AXES[:1], rate=50)
    app = SimpleNamespace(forecaster=Forecaster(1, 25, 50), source=source, slot=None)
    old, new = small_model(AXES[:1]), small_model(AXES[:1], start=3000)
    for model in old, new:
        slots.install(app, io.BytesIO(model.data))
    path = tmp_path / slots.PATHS[app.slot]
    whole = path.read_bytes()
    for at, byte in enumerate(whole):
        path.write_bytes(whole[:at] + bytes([byte ^ (1 + at % 255)]) + whole[at + 1 :])
        slots.load(app)
        assert app.model == old.header["checksum"]
    assert "checksum is wrong" in capsys.readouterr().out


def test_a_board_with_a_corrupt_slot_boots_with_the_other_and_spares_it(tmp_path):
    old, new = small_model(AXES), small_model(AXES, start=3000)
    with flashed_board(tmp_path) as board:
        provision(board, old)
        provision(board, new)
        spoilt = board.files / "modecast.slot1"
        spoilt.write_bytes(spoilt.read_bytes()[:-9] + b"x" * 9)
        board.reset()
        assert describe(board)["model"] == old.header["checksum"]
        doctor = modecast("doctor", "--port", board.port)
        assert doctor.returncode == 1 and "checksum is wrong" in doctor.stdout
        save(board)
        assert (board.files / "modecast.slot0").read_bytes()[12:] == old.data


@pytest.mark.parametrize("autosave", [0, 60])
def test_autosave_is_opt_in(autosave, tmp_path):
    config = {"autosave": autosave, "rate": 5, "horizon": 2}
    with flashed_board(tmp_path, config=config, speed=60) as board:
        if autosave:
            wait_until(lambda: (board.files / "modecast.slot1").exists())
            assert board.status()["row"] > 110 * 50
        else:
            wait_until(lambda: board.status()["row"] > 130 * 50)
            assert board.status()["writes"] == 0
