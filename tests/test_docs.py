"""The manual's links lead somewhere, and its commands work as they are written."""

import os
import re
import shlex
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

import click
import pytest

from flashed import await_words, started
from modecast_host.cli import main
from support import CHANNELS, ROOT, exercise_halves

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "examples/README.md"])
_BLOCK = re.compile(r"^(<!-- not run: .*? -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", text_of(page)), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere_and_commands_parse(page):
    text = text_of(page)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", _BLOCK.sub("", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    blocks = "".join(code for _, kind, code in _BLOCK.findall(text) if kind == "sh")
    lines = re.findall(r"^modecast (.*)", blocks, re.M) + re.findall(r"`modecast ([^`]*)`", text)
    for line in lines:
        name, *words = line.partition("#")[0].split()
        context = click.Context(main)
        command = main if name.startswith("-") else main.get_command(context, name)
        assert command, line
        known = {
            flag for each in command.get_params(context) for flag in each.opts + each.secondary_opts
        }
        assert {word for word in words if word.startswith("--")} <= known, line


def test_the_code_links_to_pages_that_exist():
    sources = [path for top in ("shared", "device", "host") for path in (ROOT / top).rglob("*.py")]
    named = {page for path in sources for page in re.findall(r"docs/[\w-]+\.md", text_of(path))}
    assert named and not [page for page in named if not (ROOT / page).exists()]


def follow(text, folder):
    """Run each block as a user would. Words quoted in a line's comment must be in its output."""
    (folder / "examples").symlink_to(ROOT / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = {"cwd": folder, "env": os.environ | {"PATH": path, "PYTHONUNBUFFERED": "1"}}
    blocks = [(kind, code) for excused, kind, code in _BLOCK.findall(text) if not excused]
    lines = [
        line
        for kind, code in blocks
        for line in {"sh": code.splitlines(), "python": [f"python -c {shlex.quote(code)}"]}.get(
            kind, []
        )
    ]
    assert lines
    with ExitStack() as jobs:
        for line in lines:
            comment = "" if line.startswith("python -c") else line.partition(" # ")[2]
            if line.startswith("export "):
                shell["env"] |= dict([line.split()[1].split("=")])
            elif line.endswith("&"):
                job = jobs.enter_context(started(["sh", "-c", f"exec {line[:-1]}"], **shell))
            elif line == "kill $!":
                job.terminate()
                assert job.wait() == 0
            else:
                is_endless = "Ctrl-C" in comment
                with started(["sh", "-c", "exec " * is_endless + line], **shell) as process:
                    await_words(process, *re.findall('"(.*?)"', comment))
                    if is_endless:
                        process.send_signal(signal.SIGINT)
                    process.communicate()
                was_stopped = is_endless and process.returncode != -signal.SIGKILL
                assert was_stopped or process.returncode == 0, line


def test_the_readme(tmp_path):
    follow(text_of("README.md"), tmp_path)


@pytest.mark.parametrize("job", ["Name a wearer", "Raise an alarm", "Hide a link"])
def test_the_jobs_in_the_examples(job, tmp_path):
    (section,) = [
        part for part in text_of("examples/README.md").split("\n## ") if part.startswith(job)
    ]
    follow(section, tmp_path)


@pytest.mark.parametrize("page", ["commands", "analysis"])
def test_the_reference(page, tmp_path):
    for name, (halves, *_) in zip(["walk", "run"], exercise_halves().values(), strict=False):
        rows = [f"{i / 50},{','.join(map(str, row))},{name}" for i, row in enumerate(halves)]
        (tmp_path / f"{name}.csv").write_text(
            "\n".join([f"t,{','.join(CHANNELS)},label", *rows, ""])
        )
    follow(text_of(f"docs/{page}.md"), tmp_path)
