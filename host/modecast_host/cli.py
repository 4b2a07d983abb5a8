"""The `modecast` command."""

from typing import Any

import click

from .commands.bench import bench
from .commands.demo import demo
from .commands.simulate import simulate
from .errors import ModecastError


class _Commands(click.Group):
    """Turns an expected failure into one line on stderr, and exit status 1."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModecastError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error


@click.group(cls=_Commands, commands=[demo, simulate, bench])
@click.version_option(package_name="modecast")
def main() -> None:
    """Learn a motion's regimes and forecast it, on a microcontroller or from a recording."""
