"""`fieldtape redact`."""

import os
from pathlib import Path

import click

from ...cassettes.errors import FieldtapeError
from ...cassettes.settings import Settings
from ...cassettes.store.editing import amending
from .. import completion, options
from ..each_cassette import for_each


@click.command("redact")
@click.argument("cassettes", nargs=-1, required=True, metavar="NAME...", shell_complete=completion.cassettes)
@options.secrets
@options.folder
def command(cassettes: tuple[str, ...], secrets: tuple[str, ...], folder: str | None) -> None:
    """Remove secrets that were found later from each NAME. It keeps its date, and notes the change.

    \b
    Example:
      TENANT=acme-42 fieldtape redact triage --secret TENANT
    """
    if unset := [name for name in secrets if name.isidentifier() and not os.environ.get(name)]:
        raise FieldtapeError(
            f"--secret {unset[0]}: that variable is not set, so it cannot be redacted. Export it."
        )

    def redact(path: Path, settings: Settings) -> str:
        shown = settings.relative(path)
        if changes := amending.redact(path, settings.with_options(secrets=secrets)):
            return f"{shown}: {', '.join(changes)}. Earlier commits still hold what was removed."
        return f"{shown}: no secret found. Name one with --secret."

    for_each(cassettes, folder, redact)
