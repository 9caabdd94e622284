"""`fieldtape export`."""

import sys

import click

from ...cassettes.errors import FieldtapeError
from ...cassettes.foreign import exporting
from ...cassettes.settings import load_settings
from ...cassettes.store import names, reading
from .. import options
from ..output.terminal import say


@click.command("export")
@options.name
@click.option(
    "--to",
    "form",
    required=True,
    type=click.Choice(list(exporting.FORMATS), case_sensitive=False),
    help="The format to write.",
)
@options.folder
def command(name: str, form: str, folder: str | None) -> None:
    """Write the cassette NAME to stdout in another tool's format, and say what that cannot hold.

    \b
    Example:
      fieldtape export checkout --to har > checkout.har
      fieldtape export keygen --to asciicast > keygen.cast
    """
    settings = load_settings(folder)
    cassette = reading.trusted(reading.read(names.locate_existing(name, settings), settings), settings)
    holds = exporting.FORMATS[form].HOLDS
    if (cassette.interactions or holds == "process") and all(
        each.kind != holds for each in cassette.interactions
    ):
        has = (
            "no process"
            if holds == "process"
            else "only processes"
            if all(each.argv for each in cassette.interactions)
            else "no HTTP"
        )
        raise FieldtapeError(
            f"{settings.relative(cassette.path)} holds {has}, "
            f"and {form} can hold only {exporting.PLURALS[holds]}. "
            "`fieldtape show --json` gives any cassette."
        )
    text, losses = exporting.export(cassette, form)
    sys.stdout.write(text)
    for loss in losses:
        say(loss, label="note")
