"""`fieldtape replay`."""

import click

from ...groups import Group

_COMMANDS = {
    "run": "Run a program, with its commands and HTTP served from a cassette.",
    "serve": "Serve a cassette's HTTP on loopback.",
    "deliver": "Send a cassette's inbound messages to a running app.",
}


@click.group("replay", cls=Group, package=__package__, summaries=_COMMANDS)
def command() -> None:
    """Play a cassette to a program in any language.

    \b
    Example:
      fieldtape replay run triage -- node app.js
    """
