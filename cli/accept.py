"""`fieldtape accept`."""

from pathlib import Path

import click

from ..cassettes import names, writing
from ..cassettes.settings import Settings
from . import options
from .each import for_each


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

    def accept(path: Path, settings: Settings) -> str:
        writing.accept(path := names.settled(path), settings)
        return f"accepted {settings.relative(path)}"

    for_each(cassettes, folder, accept)
