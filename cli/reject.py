"""`fieldtape reject`."""

import click

from ..cassettes import writing
from . import options
from .settle import settle


@click.command("reject")
@click.argument("cassettes", nargs=-1, required=True, metavar="NAME...")
@options.folder
def command(cassettes: tuple[str, ...], folder: str | None) -> None:
    """Drop the pending capture of each NAME, and keep its cassette as it is.

    \b
    Example:
      fieldtape reject triage
    """
    settle(cassettes, folder, writing.reject, "rejected the pending capture of {}")
