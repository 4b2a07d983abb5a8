"""`info`, and the way recordings enter and leave a command."""

import csv
import gzip
import json
import random

import numpy as np
import pytest

from modecast_host.recording import Recording
from modecast_host.simulation.forecast_file import forecast_writer
from modecast_host.simulation.forecasts import Forecasts
from support import DEMO_RECORDING, assert_refused, modecast, waves

GAPPY = "t,ax,label\n" + "".join(f"{row / 50},{row % 7},a\n" for row in range(99) if row != 40)
WIDE = "\n".join(",".join(f"{row}{i}" for i in range(10_000)) for row in ("c", "1.", "2.", "3."))
BAD_FILES = {
    "it is empty": b"",
    "binary": random.Random(0).randbytes(200_000),
    "only one row": b"t,ax,ay,az,temperature\n0,1,2,3,4\n",
    "no rows": b"t,x\n",
    "10,000 columns": WIDE.encode(),
    "line 3": b"t,x\n0,1\n1,oops\n",
    "line 4": b"t,x\n0,1\n1,2\n0.5,3\n",
}


def test_info_describes_the_demo():
    figures = json.loads(modecast("info", DEMO_RECORDING, "--json").stdout)
    assert (figures["rows"], figures["rate"], figures["gaps"]) == (13_470, 50, 0)
    assert figures["channels"] == ["ax", "ay", "az", "gx", "gy", "gz"]
    assert (len(figures["labels"]), sum(figures["labels"].values())) == (7, 13_470)


def test_info_reads_standard_input_and_warns_on_stderr():
    result = modecast("info", "-", input=GAPPY + "1.9")
    for words in ("98 rows, at 50 Hz", "Gaps: 1, with 1 sample", "a 98"):
        assert words in result.stdout
    assert result.stderr == "Warning: standard input: line 100 is cut off, and is left out\n"


@pytest.mark.parametrize("words", BAD_FILES)
def test_a_bad_file_is_refused_in_one_line_and_the_old_output_kept(words, tmp_path):
    path, out = tmp_path / "bad.csv", tmp_path / "out.csv"
    path.write_bytes(BAD_FILES[words])
    out.write_text("old")
    result = modecast("simulate", path, "--horizon", 1, "--rate", 1, "--out", out)
    assert_refused(result, words)
    assert result.stderr.count("\n") == 1
    assert out.read_text() == "old"
    assert set(tmp_path.iterdir()) == {path, out}


def test_forecasts_have_a_row_for_each_input_row_and_names_stay_text(tmp_path):
    path, out = tmp_path / "in.csv", tmp_path / "out.csv.gz"
    path.write_text(GAPPY)
    recording = Recording(path)
    rows = recording.read()
    forecast, zeros = 1e9 + np.arange(99.0)[:, None], np.zeros(99, dtype=int)
    said = Forecasts(forecast, np.full((99, 1), 0.25), zeros, zeros + 0.5, ['=a,"b"'] * 99)
    with forecast_writer(out, recording, with_names=True) as write:
        write(rows, said)
    table = list(csv.reader(gzip.decompress(out.read_bytes()).decode().splitlines()))
    assert table[0] == ["t", "regime", "novelty", "regime_name", "ax_forecast", "ax_lo", "ax_hi"]
    assert len(table) == 1 + 98
    assert table[41][:4] == ["0.82", "0", "0.5", '\'=a,"b"']
    assert [float(cell) - 1e9 for cell in table[41][4:]] == [41, 40.75, 41.25]


def test_a_smoothed_file_reads_back_with_its_own_channels(tmp_path):
    path, out = tmp_path / "in.csv", tmp_path / "out.csv"
    values = waves([2], 6, channels=2)
    values[100:105, 0] = np.nan
    np.savetxt(path, values, delimiter=",", header="flow,flow_rate", comments="")
    modecast("smooth", path, "--out", out)
    repaired = Recording(out)
    assert repaired.channels == ["flow", "flow_rate"]
    assert np.isfinite(repaired.read().values).all()
