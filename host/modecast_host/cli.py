"""The `modecast` command."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from . import commands
from .errors import ModecastError


class _Commands(click.Group):
    """Each module of `commands` holds the command of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(importlib.import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        """Turns an expected failure into one line on stderr, and exit status 1."""
        try:
            return super().invoke(ctx)
        except ModecastError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error


@click.group(cls=_Commands)
@click.version_option(package_name="modecast")
def main() -> None:
    """Learn a motion's regimes and forecast it, on a microcontroller or from a recording."""
    # A console that cannot show a name from the user's file is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
