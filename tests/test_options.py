"""Every command is walked, to see that options, errors and `--json` are alike in all."""

import json
import os
from collections import defaultdict

import click
import pytest
from click.testing import CliRunner

from made_recordings import save_recording
from modecast_host import options
from modecast_host.cli import main
from support import modecast, waves

CONTEXT = click.Context(main)
COMMANDS = {name: main.get_command(CONTEXT, name) for name in main.list_commands(CONTEXT)}
# For each command that needs no board, a quick run. `train` is never quick, so is only refused.
RUNS = {
    "analyze": "in.csv --rows 200 --lag 60ms --exclusion 0",
    "bench": "--samples 48",
    "demo": "--recording demo.csv",
    "evaluate": "in.csv --quick --jobs 1 --horizon 0.5s",
    "fit": "in.csv --out new.mcm",
    "info": "in.csv",
    "merge": "a.mcm a.mcm --out new.mcm",
    "report": "in.csv --quick --jobs 1",
    "simulate": "in.csv --out new.csv",
    "smooth": "in.csv --rows 200 --period 0.5s --trend 1 --ar 0 --jobs 1 --out new.csv",
    "train": "in.csv --horizon 0.5s --out new.mcm",
    "tune": "in.csv --jobs 1 --out new.json",
}
READERS = [name for name, line in RUNS.items() if line.startswith("in.csv")]


def options_of(name):
    return {each.opts[0]: each for each in COMMANDS[name].params if isinstance(each, click.Option)}


def run(name, *more):
    return CliRunner().invoke(main, [name, *RUNS[name].split(), *more], catch_exceptions=False)


def assert_one_error(result, *words):
    assert result.exit_code and not result.stdout
    *before, last = result.stderr.splitlines()
    assert last.startswith("Error: ") and all(word in last for word in words)
    # Status 2 is for a wrong command line, which comes after its usage.
    assert result.exit_code == 2 or all(line.startswith("Warning: ") for line in before)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    file = save_recording(folder / "in.csv", waves([2], 14, channels=2), names=["é", "歩"])
    line = ["fit", str(file), "--horizon", "10", "--out", str(folder / "a.mcm")]
    assert CliRunner().invoke(main, line).exit_code == 0
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(inputs, tmp_path, monkeypatch):
    for name, content in inputs.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_command_either_needs_a_board_or_is_run_here():
    assert {name for name in COMMANDS if "--port" not in options_of(name)} - {*RUNS} == {"board"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_explains_itself_and_has_the_whole_of_each_group(name):
    flags = options_of(name)
    assert COMMANDS[name].help and ("--json" in flags or name == "board")
    for group in ("--time --columns --dates --rows", "--jobs --scheduler", "--experts --settings"):
        assert len({flag in flags for flag in group.split()}) == 1


def test_a_flag_has_one_unit_in_all_commands():
    units = defaultdict(set)
    for name in COMMANDS:
        for flag, option in options_of(name).items():
            units[flag].add(option.make_metavar(CONTEXT).removesuffix(",..."))
    # A virtual board's sensor is a chip, and a real board has 3 channels or 6.
    assert {flag for flag, found in units.items() if len(found) > 1} <= {"--sensor", "--channels"}


@pytest.mark.parametrize("name", RUNS)
def test_no_number_may_be_nan_or_infinite(name, folder):
    for flag, option in options_of(name).items():
        if not option.is_flag and option.type not in (click.STRING, options.OUTPUT_FILE):
            for value in ("nan", "inf", "-1"):
                assert_one_error(run(name, flag, *[value] * option.nargs), flag)


@pytest.mark.parametrize("name", [name for name in RUNS if name != "train"])
def test_json_is_all_that_is_printed_and_each_file_written_is_named(name, folder, inputs):
    result = run(name, "--json")
    assert result.exit_code == 0
    figures = json.loads(result.stdout)
    written = {path.name for path in folder.iterdir()} - {*inputs}
    assert {*result.stderr.splitlines()} == {f"Saved {file}" for file in written}
    if name in READERS and name != "fit":
        facts = figures["files"][0] if name == "evaluate" else figures
        rows = 200 if "--rows" in RUNS[name] else 700
        assert (facts["file"], facts["rows"], facts["rate"]) == ("in.csv", rows, 50)
        assert list(facts["channels"]) == ["é", "歩"]


@pytest.mark.parametrize("name", READERS)
def test_a_bad_recording_is_one_line_and_leaves_nothing(name, folder, inputs):
    (folder / "in.csv").write_bytes(b"t,x\n0,1\n1,oops\n2,3\n")
    assert_one_error(run(name), "in.csv", "line 3", "'oops'")
    assert {path.name for path in folder.iterdir()} == {*inputs}
    (folder / "in.csv").unlink()
    assert_one_error(run(name), "in.csv")


@pytest.mark.parametrize("name", [name for name in READERS if name != "info"])
def test_seconds_are_refused_where_the_unit_of_time_is_in_doubt(name, folder):
    (folder / "in.csv").write_text("time,x1\n" + "".join(f"{20 * i},{i % 7}\n" for i in range(700)))
    asked = ["--horizon", "0.5s"] if "--horizon" in options_of(name) else []
    assert_one_error(run(name, *asked), "--rate")


@pytest.mark.parametrize("name", RUNS)
def test_outputs_are_checked_before_any_work(name, folder, inputs):
    source = RUNS[name].partition(" ")[0]
    for flag, option in options_of(name).items():
        if option.type is options.OUTPUT_FILE:
            assert_one_error(run(name, flag, os.path.join("nowhere", "new.png")), "no folder")
            if source in inputs:
                assert_one_error(run(name, flag, source), source)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == inputs


@pytest.mark.parametrize("name", ["simulate", "evaluate", "report"])
def test_the_model_and_the_settings_in_use_are_told(name, folder):
    line = [name, "in.csv", "--model", "a.mcm", "--memory", "40kB"]
    line += ["--quick", "--jobs", "1"] * (name != "simulate")
    figures = json.loads(CliRunner().invoke(main, [*line, "--json"]).stdout)
    assert (figures["model"]["file"], figures["settings"]) == ("a.mcm", {"memory": 40_000})
    at_horizon = figures["files"][0]["horizons"][0] if name == "evaluate" else figures
    assert at_horizon["horizon"] == 10
    if name == "report":
        told = (folder / "modecast-report.html").read_text(encoding="utf-8")
    else:
        told = CliRunner().invoke(main, line).stdout
    assert "Started from a.mcm, with 1 regime" in told and "--memory 40000" in told


@pytest.mark.parametrize("name", ["info", "evaluate", "simulate"])
def test_a_console_of_few_letters_is_no_obstacle(name, folder):
    plain = os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONWARNDEFAULTENCODING": "1"}
    result = modecast(name, *RUNS[name].split(), env=plain)
    assert (result.returncode, "\\u6b69" in result.stdout) == (0, True)
    assert "EncodingWarning" not in result.stderr
