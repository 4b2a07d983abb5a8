"""Install modecast as a new user would, away from the checkout, and try its main commands.

    python tools/check_wheel.py [SOURCE]

SOURCE is what pip is given, such as a folder or git+file:///path. By default, a wheel is built from
this checkout. No extra is installed, so a missing dependency shows.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SECONDS = 300
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command: str | Path) -> str:
    start = time.monotonic()
    result = subprocess.run(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True, timeout=SECONDS, check=True
    )
    print(f"{time.monotonic() - start:5.1f} s  {Path(command[0]).name}", *command[1:])
    return result.stdout


def install(source: str | None) -> Path:
    """Returns the installed command."""
    pip = sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"
    if source is None:
        run(*pip, "wheel", "--no-deps", ROOT)
        source = str(next(Path().glob("*.whl")))
    venv.create("venv", symlinks=True)
    run(*pip, "--python", "venv", "install", "--no-compile", source)
    return Path("venv/bin/modecast").absolute()


def try_out(modecast: Path) -> None:
    demo = json.loads(run(modecast, "demo", "--recording", "gym.csv", "--json"))
    assert demo["score"] < 1
    replay = modecast, "simulate", "gym.csv", "--rows", "2000", "--json", "--runtime"
    here, there = (json.loads(run(*replay, name))["score"] for name in ("numpy", "micropython"))
    assert abs(here / there - 1) < 0.01
    command = [str(modecast), "board", "gym.csv", "--speed", "0"]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as board:
        try:
            assert board.stdout
            port = "--port", board.stdout.readline().strip(), "--json"
            assert json.loads(run(modecast, "flash", *port))["precompiled"]
            log = modecast, "log", "--out", "log.mcap", "--samples", "100"
            assert json.loads(run(*log, *port))["samples"] == 100
        finally:
            board.terminate()


if __name__ == "__main__":
    given = sys.argv[1] if len(sys.argv) > 1 else None
    if given and os.path.exists(given):
        given = os.path.abspath(given)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        try_out(install(given))
