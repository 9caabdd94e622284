"""`fieldtape sign`."""

from pathlib import Path

import click

from ...capture import signing
from ...cassettes.settings import Settings
from ...cassettes.store.editing import amending
from .. import completion, options
from ..each_cassette import for_each


@click.command("sign")
@click.argument("cassettes", nargs=-1, required=True, metavar="NAME...", shell_complete=completion.cassettes)
@click.option(
    "--key",
    required=True,
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    help="An SSH private key, or the public half of one in your agent.",
)
@options.folder
def command(cassettes: tuple[str, ...], key: str, folder: str | None) -> None:
    """Vouch for each NAME with an SSH key. With the allowed_signers setting, the audit checks that.

    \b
    Example:
      fieldtape sign triage --key ~/.ssh/id_ed25519
    """

    def sign(path: Path, settings: Settings) -> str:
        amending.add_signature(path, settings, lambda seal: signing.sign(seal, key))
        return f"signed {settings.relative(path)}"

    for_each(cassettes, folder, sign)
