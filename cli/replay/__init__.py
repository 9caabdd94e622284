"""`fieldtape replay`."""

import click

from . import run, serve


@click.group("replay", commands=[run.command, serve.command])
def command() -> None:
    """Serve a cassette to a program in any language."""
