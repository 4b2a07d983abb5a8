"""Find Node, and fetch the pinned MicroPython package into the user's cache on first use."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import ModecastError

PACKAGE = "@micropython/micropython-webassembly-pyscript"
VERSION = "1.29.0-6"
_INSTALL_SECONDS = 300


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise ModecastError(
            f"running MicroPython on this computer needs `{name}`, which was not found: install "
            "Node.js 18 or later with npm, from https://nodejs.org or your package manager"
        )
    return path


def package_folder() -> Path:
    cache = Path(os.environ.get("MODECAST_CACHE") or user_cache_path("modecast"))
    folder = cache / f"micropython-{VERSION}"
    if not (folder / "micropython-ulab.wasm").is_file():
        _install(folder)
    return folder


def _install(folder: Path) -> None:
    npm = program("npm")
    print(f"Installing MicroPython {VERSION} into {folder}", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
        # No path among the arguments: on Windows, npm is a batch file, and cmd would parse them.
        command = [npm, "install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund"]
        try:
            subprocess.run(
                [*command, f"{PACKAGE}@{VERSION}"],
                capture_output=True,
                cwd=draft,
                encoding="utf-8",
                errors="replace",
                check=True,
                timeout=_INSTALL_SECONDS,
            )
        except subprocess.CalledProcessError as error:
            reason = " ".join(error.stderr.split()[:30])
            raise ModecastError(f"npm could not install {PACKAGE}: {reason}") from error
        except subprocess.TimeoutExpired as error:
            raise ModecastError(f"npm timed out installing {PACKAGE}; check the network") from error
        # The interpreter goes in last, as it marks the package as whole.
        folder.mkdir(exist_ok=True)
        for name in ("micropython.mjs", "micropython-ulab.wasm"):
            Path(draft, "node_modules", PACKAGE, name).replace(folder / name)
