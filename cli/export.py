"""`fieldtape export`."""

import sys

import click

from ..cassettes import names, reading
from ..cassettes.errors import FieldtapeError
from ..cassettes.foreign import exporting
from ..cassettes.settings import load_settings
from . import options
from .terminal import say


@click.command("export")
@click.argument("name")
@click.option("--to", "form", required=True, type=click.Choice(list(exporting.FORMATS), case_sensitive=False))
@options.folder
def command(name: str, form: str, folder: str | None) -> None:
    """Write the cassette NAME to stdout in another tool's format, and say what that cannot hold.

    \b
    Example:
      fieldtape export checkout --to har > checkout.har
    """
    settings = load_settings(folder)
    cassette = reading.trusted(reading.read(names.locate_existing(name, settings), settings), settings)
    if cassette.interactions and not any(each.url for each in cassette.interactions):
        raise FieldtapeError(
            f"{settings.relative(cassette.path)} holds only processes, and {form} can hold only HTTP. "
            "`fieldtape show --json` gives any cassette."
        )
    text, losses = exporting.export(cassette, form)
    sys.stdout.write(text)
    for loss in losses:
        say(loss, label="note")
