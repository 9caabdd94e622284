"""`fieldtape capture`."""

import click

from . import http, model, run


@click.group("capture", commands=[run.command, http.command, model.command])
def command() -> None:
    """Call the real thing once, and store what it did."""
