"""One MicroPython interpreter in a Node process, with the core's own files copied in."""

import json
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

import modecast

from .. import portable
from ..errors import ModecastError
from .install import package_folder, program


def package_files(package: Any, destination: str) -> dict[str, bytes]:
    """A package's source files, keyed by their paths below `destination`."""
    folder = Path(package.__file__).parent
    return {f"{destination}/{path.name}": path.read_bytes() for path in sorted(folder.glob("*.py"))}


class MicroPython:
    def __init__(self) -> None:
        command = [program("node"), str(Path(__file__).with_name("runner.mjs"))]
        self._process = subprocess.Popen(
            [*command, str(package_folder())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # So that Ctrl-C reaches only us, and Node ends quietly with its input.
            start_new_session=True,
        )
        files = package_files(modecast, "/lib/modecast") | package_files(portable, "/lib/portable")
        self.run("import json", put=files)

    def run(self, code: str, put: dict[str, bytes] | None = None) -> str:
        """Write the files, run the code, and return what it printed."""
        return self._request(code, put or {}, None)["printed"]

    def run_and_read(self, code: str, put: dict[str, bytes], path: str) -> bytes:
        return b64decode(self._request(code, put, path)["file"])

    def evaluate(self, expression: str) -> Any:
        return json.loads(self.run(f"print(json.dumps({expression}))"))

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _request(self, code: str, put: dict[str, bytes], get: str | None) -> dict[str, str]:
        assert self._process.stdin and self._process.stdout
        files = {path: b64encode(data).decode() for path, data in put.items()}
        try:
            self._process.stdin.write(json.dumps({"put": files, "run": code, "get": get}).encode())
            self._process.stdin.write(b"\n")
            self._process.stdin.flush()
            reply = json.loads(self._process.stdout.readline())
        except (BrokenPipeError, ValueError) as error:
            raise ModecastError(
                "Node stopped unexpectedly; it must be version 18 or later"
            ) from error
        if "error" in reply:
            raise ModecastError(f"MicroPython failed: {reply['error'].strip()}")
        return reply
