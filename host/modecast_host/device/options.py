"""The option that every board command takes."""

import click

port = click.option(
    "--port",
    "-p",
    envvar="MODECAST_PORT",
    show_envvar=True,
    metavar="PORT",
    help="The board's serial port. With one board plugged in, it is found.",
)
