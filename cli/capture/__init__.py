"""`fieldtape capture`."""

import click

from . import calls, http, inbound, model, run


@click.group("capture", commands=[run.command, http.command, model.command, calls.command, inbound.command])
def command() -> None:
    """Call the real thing once, and store what it did."""
