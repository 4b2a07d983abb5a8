"""Imports point one way, and reach nothing that only some systems have."""

import ast
import re
from importlib.util import resolve_name

import pytest

from support import ROOT

# Each part of the host may import only those on later lines.
HOST_LAYERS = """
    __main__
    cli
    commands __init__
    api options
    reporting benchmark training
    tuning device virtual
    evaluation
    simulation smoothing dynamics
    models
    recording settings scoring wasm
    output numerics portable workers
    horizon
    errors
"""
DEPTH = {part: depth for depth, line in enumerate(HOST_LAYERS.split("\n")) for part in line.split()}


def imports_below(folder):
    """Each file with each dotted name that it imports, in functions too."""
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    for file in files:
        parts = file.relative_to(ROOT).with_suffix("").parts[1:]
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((parts, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), ".".join(parts[:-1]))
                yield from ((parts, [*module.split("."), alias.name]) for alias in node.names)


def test_each_part_of_the_host_imports_only_lower_ones():
    upward = {
        f"{'/'.join(file)} imports {name[1]}"
        for file, name in imports_below("host/modecast_host")
        if name[0] == "modecast_host" and name[1] != file[1] and DEPTH[name[1]] <= DEPTH[file[1]]
    }
    assert not upward


@pytest.mark.parametrize(
    ("folder", "barred"),
    [("shared", {"modecast_device", "modecast_host"}), ("device", {"modecast_host"})],
)
def test_what_runs_on_a_board_imports_nothing_above_it(folder, barred):
    assert not [file for file, name in imports_below(folder) if name[0] in barred]


def test_only_the_virtual_board_needs_unix():
    modules = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"}
    found = [
        file
        for file, name in imports_below("host/modecast_host")
        if name[0] in modules and file[1] != "virtual"
    ]
    calls = (
        r"os\.(fork|kill|setsid|wait|pread|pwrite|getuid|mkfifo|uname)|signal\.SIG(?!INT|TERM|_)"
    )
    found += [
        file
        for file in (ROOT / "host").rglob("*.py")
        if "virtual" not in file.parts and re.search(calls, file.read_text(encoding="utf-8"))
    ]
    assert not found
