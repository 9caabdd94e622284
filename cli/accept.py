"""`fieldtape accept`."""

import click

from ..cassettes import writing
from . import options
from .settle import settle


@click.command("accept")
@click.argument("cassettes", nargs=-1, required=True, metavar="NAME...")
@options.folder
def command(cassettes: tuple[str, ...], folder: str | None) -> None:
    """Let the pending capture of each NAME replace its cassette.

    \b
    Example:
      fieldtape show triage.pending
      fieldtape accept triage
    """
    settle(cassettes, folder, writing.accept, "accepted {}")
