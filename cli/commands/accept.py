"""`fieldtape accept`."""

from pathlib import Path

import click

from ...cassettes._base.quantities import count
from ...cassettes.settings import Settings
from ...cassettes.store import names
from ...cassettes.store.editing import journal, pending_captures
from .. import completion, options
from ..each_cassette import for_each


@click.command("accept")
@click.argument("cassettes", nargs=-1, required=True, metavar="NAME...", shell_complete=completion.pending)
@options.folder
def command(cassettes: tuple[str, ...], folder: str | None) -> None:
    """Let the pending capture of each NAME replace its cassette, or keep an inbound one that was cut off.

    \b
    Example:
      fieldtape show triage.pending
      fieldtape accept triage
    """

    def accept(path: Path, settings: Settings) -> str:
        path = names.without_pending(path)
        recovered = journal.recover(path, settings)
        if recovered and not recovered.pending:
            return f"recovered {count(len(recovered.messages), 'message')} into {settings.relative(path)}"
        pending_captures.accept(path, settings)
        return f"accepted {settings.relative(path)}"

    for_each(cassettes, folder, accept)
