"""`fieldtape reject`."""

from pathlib import Path

import click

from ...cassettes.settings import Settings
from ...cassettes.store import names
from ...cassettes.store.editing import pending_captures
from .. import completion, options
from ..each_cassette import for_each


@click.command("reject")
@click.argument("cassettes", nargs=-1, required=True, metavar="NAME...", shell_complete=completion.pending)
@options.folder
def command(cassettes: tuple[str, ...], folder: str | None) -> None:
    """Drop the pending capture of each NAME, and keep its cassette as it is.

    \b
    Example:
      fieldtape reject triage
    """

    def reject(path: Path, settings: Settings) -> str:
        path = names.without_pending(path)
        pending_captures.reject(path, settings)
        return f"rejected the pending capture of {settings.relative(path)}"

    for_each(cassettes, folder, reject)
