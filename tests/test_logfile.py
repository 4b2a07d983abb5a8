"""Logs: what they hold, and that they open however the writer ends."""

import csv
import json
import random
import subprocess
import sys
import time

import numpy as np
import pytest
from mcap.reader import make_reader

from modecast_host.errors import ModecastError
from modecast_host.recording import Recording
from modecast_host.recording.logfile import open_log
from support import ROOT

NAME = '=walk, "fast"'
both_formats = pytest.mark.parametrize("suffix", [".csv", ".mcap"])

# Prints how many samples each flush has saved.
WRITER = """
import itertools, math, sys
from pathlib import Path
from modecast_host.recording.logfile import open_log

if limit := int(sys.argv[2]):
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
with open_log(Path(sys.argv[1]), ["ax", "ay"], 50, 25) as log:
    for index in itertools.count():
        log.sample(index, [index, math.sin(index)], [1, 2], [3, 4], 0, "walk", 0.5)
        if index % 25 == 24:
            log.flush()
            print(index + 1, flush=True)
"""


def write_example(path):
    """Also wrote tests/samples/log_v1.*"""
    with open_log(path, ["ax", "time"], 52, 26) as log:
        for index in (0, 1, 2, 6, 7):
            if index == 6:
                log.gap(3, 3, "sensor overflow")
            log.sample(index, [index + 0.25, -9.80665], [1.5, 2], [0.5, 0.25], 3, NAME, 0.125)
        log.sample(8, [np.nan, 1], None, None, None, None, None)


def other_programs_count(path):
    if path.suffix == ".csv":
        return len(list(csv.DictReader(path.read_text("utf-8").splitlines())))
    with path.open("rb") as file:
        return len(list(make_reader(file, validate_crcs=True).iter_messages()))


@both_formats
@pytest.mark.parametrize("stored", [False, True])
def test_a_log_is_a_recording(suffix, stored, tmp_path):
    path = (ROOT / "tests" / "samples" if stored else tmp_path) / f"log_v1{suffix}"
    if not stored:
        write_example(path)
    recording = Recording(path, labels="regime_name")
    rows = recording.read()
    assert (recording.channels, recording.rate, recording.warnings) == (["ax", "time"], 52, [])
    expected = [0.25, 1.25, 2.25, np.nan, np.nan, np.nan, 6.25, 7.25, np.nan]
    assert np.array_equal(rows.values[:, 0], expected, equal_nan=True)
    assert rows.values[0, 1] == -9.80665
    assert rows.t == pytest.approx(np.arange(9) / 52, abs=1e-6)
    assert rows.labels[0] == NAME


@pytest.mark.parametrize("edit", [str.upper, lambda line: f"{line},", lambda line: f"9,{line}"])
def test_a_log_edited_in_a_spreadsheet_keeps_its_channels(edit, tmp_path):
    path = tmp_path / "log.csv"
    write_example(path)
    header, *rows = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([edit(header), *(rows if edit is str.upper else map(edit, rows))]))
    recording = Recording(path)
    assert [name.lower() for name in recording.channels] == ["ax", "time"]
    assert len(recording.read()) == 9


def test_what_other_programs_see(tmp_path):
    write_example(tmp_path / "log.csv")
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8").splitlines()))
    said = [rows[0][key] for key in ("regime", "regime_name", "ax_forecast", "ax_lo", "ax_hi")]
    assert said == ["3", "'" + NAME, "1.5", "1.0", "2.0"]
    assert (rows[3]["ax"], rows[3]["gap"], rows[3]["gap_reason"]) == ("", "3", "sensor overflow")
    write_example(tmp_path / "log.mcap")
    with (tmp_path / "log.mcap").open("rb") as file:
        reader = make_reader(file)
        assert reader.get_summary().statistics.message_count == 7
        _, _, gap = next(reader.iter_messages("/modecast/gap"))
    assert json.loads(gap.data) == {"index": 3, "count": 3, "reason": "sensor overflow"}


@both_formats
def test_a_log_never_overwrites(suffix, tmp_path):
    path = tmp_path / f"log{suffix}"
    path.write_text("mine")
    with pytest.raises(ModecastError, match="never overwrites"):
        write_example(path)
    assert path.read_text() == "mine"


@both_formats
def test_a_newer_log_is_refused(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr("modecast_host.recording.logfile.LOG_VERSION", 2)
    write_example(tmp_path / f"log{suffix}")
    with pytest.raises(ModecastError, match="version 2"):
        Recording(tmp_path / f"log{suffix}")


@both_formats
def test_a_killed_writer_loses_nothing_that_was_flushed(suffix, tmp_path):
    for attempt in range(3):
        path = tmp_path / f"{attempt}{suffix}"
        command = [sys.executable, "-c", WRITER, path, "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            first = writer.stdout.readline()
            time.sleep(random.Random(attempt).uniform(0, 0.1))
            writer.kill()
            saved = int((first + writer.stdout.read()).split()[-1])
        values = Recording(path).read().values[:, 0]
        assert len(values) >= saved
        assert np.array_equal(values, np.arange(len(values)))


@both_formats
def test_a_full_disk_leaves_a_whole_file(suffix, tmp_path):
    pytest.importorskip("resource")
    path = tmp_path / f"log{suffix}"
    command = [sys.executable, "-c", WRITER, path, "20011"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert "the log is whole" in result.stderr
    recording = Recording(path)
    assert len(recording.read()) == other_programs_count(path) == int(result.stdout.split()[-1])
    assert not recording.warnings


@both_formats
def test_a_log_cut_at_any_byte_gives_only_true_samples(suffix, tmp_path):
    path, cut = tmp_path / f"log{suffix}", tmp_path / "cut"
    with open_log(path, ["ax"], 50, 25) as log:
        for index in range(9):
            log.sample(index, [index + 0.125], [1], [1], 0, NAME, 0)
            if index % 3 == 2:
                log.flush()
                assert other_programs_count(path) == index + 1
            if index == 5:
                before = path.read_bytes()
        after = path.read_bytes()
    # A write that stops short leaves its start over the old ending.
    for size in range(len(before) - 60, len(after)):
        cut.write_bytes(after[:size] + before[size:])
        values = Recording(cut).read().values[:, 0]
        assert len(values) >= 6
        assert np.array_equal(values, np.arange(len(values)) + 0.125)
