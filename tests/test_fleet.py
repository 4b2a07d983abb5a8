"""`modecast evaluate` on many files: in one process, in several, and on a Dask cluster."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from made_recordings import save_recording
from modecast_host import ModecastError
from modecast_host.evaluation.assessment import Request
from modecast_host.evaluation.fleet import assess_files
from modecast_host.evaluation.series import read_series
from modecast_host.horizon import Horizon
from modecast_host.workers import Workers, start_workers
from speed import loopback_cluster, without_times
from support import assert_refused, exercises, modecast


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    (folder / "deeper").mkdir()
    save_recording(folder / "a.csv", exercises(0, 700))
    save_recording(folder / "deeper" / "b.csv", exercises(2000, 3500)[:, :3])
    (folder / "broken.csv").write_bytes(bytes(range(256)))
    (folder / "notes.md").write_text("not a recording")
    (folder / ".hidden.csv").write_text("nor this")
    return folder


def figures_of(folder, *options):
    result = modecast("evaluate", folder, "--horizon", "0.1s,25", "--json", *options)
    assert_refused(result, "broken.csv")
    assert len(result.stderr.splitlines()) == 1
    return without_times(result.stdout)


@pytest.fixture(scope="module")
def alone(fleet):
    return figures_of(fleet, "--jobs", 1)


def test_a_bad_file_costs_only_its_own_result(fleet, alone):
    assert [file["rows"] for file in alone["files"]] == [700, 1500]
    assert [failure["file"] for failure in alone["failures"]] == [str(fleet / "broken.csv")]
    scores = [file["horizons"][1]["score"] for file in alone["files"]]
    assert alone["summary"][1]["score"] == pytest.approx(np.sqrt(np.prod(scores)))
    assert list(alone["summary"][1]["baselines"]) == ["hold", "mean", "rls", "textbook_dmd"]


def test_two_processes_give_the_same_figures(fleet, alone):
    assert figures_of(fleet, "--jobs", 2) == alone


def test_dask_gives_the_same_figures(fleet, alone):
    pytest.importorskip("distributed")
    with loopback_cluster() as cluster:
        assert figures_of(fleet, "--scheduler", cluster.scheduler_address) == alone
        # Two files, two horizons and three contenders.
        assert cluster.scheduler.n_tasks == 12


def test_an_absent_scheduler_is_one_line(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("modecast_host.workers._CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        line = f"^no Dask scheduler answers at {address}.*$"
        with pytest.raises(ModecastError, match=line), start_workers(scheduler=address):
            pass


def test_a_run_that_fails_costs_only_its_own_file(fleet):
    class FailsOnSixChannels(ThreadPoolExecutor):
        def submit(self, perform, run):
            return super().submit(perform, None if run.values.shape[1] == 6 else run)

    paths = [fleet / "a.csv", fleet / "absent.csv", fleet / "deeper" / "b.csv"]
    with FailsOnSixChannels(1) as pool:
        request = Request([Horizon.parse("5")], baselines=())
        evaluation = assess_files(paths, read_series, request, Workers(pool, 1))
    assert [failure["file"] for failure in evaluation["failures"]] == list(map(str, paths[:2]))
    assert [file["rows"] for file in evaluation["files"]] == [1500]


def test_work_goes_on_after_a_worker_dies_and_the_loss_is_plain():
    with pytest.raises(ModecastError, match="worker"), start_workers(2) as workers:
        fatal = workers.executor.submit(os._exit, 1)
        assert fatal.exception() is not None
        assert workers.executor.submit(abs, -3).result() == 3
        fatal.result()


def test_workers_end_when_the_command_is_killed():
    code = (
        "import os; from modecast_host.workers import start_workers\n"
        "with start_workers(2) as workers:\n"
        "    print(workers.executor.submit(abs, -3).result(), flush=True); os._exit(0)"
    )
    # A worker left behind would hold the output open until the timeout.
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert result.stdout.strip() == b"3"


def test_max_score_sets_the_status(fleet, alone):
    score = alone["files"][0]["horizons"][1]["score"]
    command = "evaluate", fleet / "a.csv", "--horizon", 25, "--quick", "-j1", "--max-score"
    assert modecast(*command, score + 0.001).returncode == 0
    failed = modecast(*command, score - 0.001)
    assert_refused(failed, "a.csv", "above")
    assert f"{score:.3f}" in failed.stdout


def test_standard_input_and_a_row_limit(fleet):
    text = (fleet / "a.csv").read_text()
    result = modecast("evaluate", "-", "--rows", 400, "--quick", "-j1", "--json", input=text)
    assert json.loads(result.stdout)["files"][0]["rows"] == 400


def test_an_empty_folder_is_refused(tmp_path):
    assert_refused(modecast("evaluate", tmp_path), "no recordings")
