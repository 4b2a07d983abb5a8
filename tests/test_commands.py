"""The commands, run as a user runs them."""

import csv
import gzip
import json
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from modecast_host.portable.baselines import Rls, TextbookDmd
from modecast_host.recording.logfile import open_log
from modecast_host.simulation.forecasts import Forecasts
from support import DEMO_RECORDING, assert_refused, exercises, modecast, replay, rmse, waves


@pytest.fixture
def recording(tmp_path):
    path = tmp_path / "walk.csv"
    rows = [f"{row / 50},{x},{y},walk" for row, (x, y) in enumerate(exercises(0, 700)[:, :2])]
    path.write_text("\n".join(["t,ax,ay,label", *rows]) + "\n")
    return path


def test_both_runtimes_report_the_same_frequencies():
    arguments = ("simulate", DEMO_RECORDING, "--horizon", 25, "--json", "--runtime")
    here, there = (
        [regime["modes"][0]["frequency"] for regime in json.loads(result.stdout)["regimes"]]
        for result in (modecast(*arguments, "numpy"), modecast(*arguments, "micropython"))
    )
    assert there == pytest.approx(here, rel=0.01)


def test_demo_under_micropython(tmp_path):
    result = modecast("demo", "--runtime", "micropython", "--recording", "demo.csv", cwd=tmp_path)
    assert (tmp_path / "demo.csv").read_bytes() == gzip.decompress(DEMO_RECORDING.read_bytes())
    assert result.returncode == 0
    for words in ("hold the last sample", "Score 0.", "interval covered", "main frequencies"):
        assert words in result.stdout
    assert (tmp_path / "modecast-demo.png").read_bytes().startswith(b"\x89PNG")


def test_simulate_writes_a_row_for_each_row(recording, tmp_path):
    out = tmp_path / "out.csv"
    summary = json.loads(
        modecast("simulate", recording, "--horizon", "0.5s", "--out", out, "--json").stdout
    )
    assert (summary["rows"], summary["rate"], summary["horizon"]) == (700, 50, 25)
    table = np.genfromtxt(out, delimiter=",", names=True)
    parts = [f"{channel}_{part}" for channel in ("ax", "ay") for part in ("forecast", "lo", "hi")]
    assert list(table.dtype.names) == ["t", "regime", "novelty", *parts]
    said = replay(exercises(0, 700)[:, :2])
    assert table["t"] == pytest.approx(np.arange(700) / 50)
    assert table["ay_forecast"] == pytest.approx(said.forecast[:, 1])
    assert table["ay_hi"] - table["ay_lo"] == pytest.approx(2 * said.spread[:, 1], abs=1e-5)


def test_a_budget_gives_the_same_forecaster_on_both_runtimes(recording):
    arguments = ("simulate", recording, "--horizon", 5, "--memory", 26_000, "--json", "--runtime")
    here, there = (
        json.loads(modecast(*arguments, name).stdout) for name in ("numpy", "micropython")
    )
    assert there["score"] == pytest.approx(here["score"], rel=0.005)


@pytest.mark.parametrize("suffix", [".csv", ".mcap"])
def test_logs_are_fitted_at_their_own_horizon_under_a_name_each(suffix, tmp_path):
    paths = [tmp_path / f"{hertz}{suffix}" for hertz in (1, 4)]
    for path in paths:
        with open_log(path, ["ax", "ay", "az"], 50, 10) as log:
            for index, sample in enumerate(waves([int(path.stem)], 15)):
                log.sample(index, sample, sample, sample, 0, "", 0)
    line = ("fit", *paths, "--out", tmp_path / "both.mcm", "--json", "--names")
    model = json.loads(modecast(*line, "slow,fast").stdout)
    found = {regime["name"]: regime["modes"][0]["frequency"] for regime in model["regimes"]}
    assert (model["horizon"], found) == (10, pytest.approx({"slow": 1, "fast": 4}, rel=0.05))
    assert_refused(modecast(*line, "slow"), "--names needs a name for each")
    assert json.loads(modecast("simulate", paths[0], "--json").stdout)["horizon"] == 10


def test_a_file_without_time_is_counted_in_samples(tmp_path):
    path = tmp_path / "plain.csv"
    np.savetxt(path, waves([2], 10, channels=1), header="=x[red]", comments="")
    result = modecast("simulate", path, "--horizon", 6, "--out", tmp_path / "out.csv")
    assert "=x[red], counted in samples" in result.stdout
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert rows[0][3] == "'=x[red]_forecast"
    assert float(rows[-1][0]) == 499
    assert_refused(modecast("simulate", path, "--horizon", "1s"), "--rate")
    summary = json.loads(
        modecast("simulate", path, "--horizon", "1s", "--rate", 50, "--json").stdout
    )
    assert summary["regimes"][0]["modes"][0]["frequency"] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("horizon", ["0", "0s", "-3", "0.5", "soon", "999999"])
def test_a_bad_horizon_is_refused(horizon, recording):
    assert_refused(modecast("simulate", recording, "--horizon", horizon), "horizon")


def test_missing_node_says_what_to_install(recording, tmp_path):
    arguments = ("simulate", recording, "--horizon", 5, "--runtime", "micropython")
    assert_refused(modecast(*arguments, env=os.environ | {"PATH": str(tmp_path)}), "install Node")


def test_a_terminal_gets_a_progress_bar(recording):
    controller, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "modecast_host", "simulate", recording.name]
    shown, env = b"", os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stderr=terminal, env=env, cwd=recording.parent):
        os.close(terminal)
        # Linux ends the terminal's output with an error.
        with suppress(OSError), open(controller, "rb", buffering=0) as screen:
            while more := screen.read(4096):
                shown += more
    assert b"walk.csv" in shown and b"%" in shown


@pytest.mark.parametrize("runtime", ["numpy", "micropython"])
def test_bench_reports_all_three(runtime):
    figures = json.loads(modecast("bench", "--runtime", runtime, "--samples", 96, "--json").stdout)
    for key in ("us_per_sample", "worst_us", "live_bytes", "garbage_bytes_per_sample"):
        assert list(figures[key]) == ["modecast", "rls", "textbook_dmd"]
        assert min(figures[key].values()) > 0


@pytest.mark.parametrize("baseline", [Rls, TextbookDmd])
def test_the_baselines_really_forecast(baseline):
    values = waves([1.3, 3.1], 40) + 5
    values[500] = np.nan
    forecaster = baseline(3, 25, 50)
    forecast = np.array([forecaster.update(sample) for sample in values])
    assert rmse(values, Forecasts(forecast, *[None] * 3), 1000) < 0.2
