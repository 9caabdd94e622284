"""`fieldtape replay`."""

import click

from . import deliver, run, serve


@click.group("replay", commands=[run.command, serve.command, deliver.command])
def command() -> None:
    """Serve a cassette to a program in any language."""
