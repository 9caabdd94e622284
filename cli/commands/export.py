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
    calls = cassette.interactions
    holds = exporting.FORMATS[form].HOLDS
    if (calls or holds == "process") and all(call.kind != holds for call in calls):
        if holds == "process":
            has = "no process"
        else:
            has = "only processes" if all(call.argv for call in calls) else "no HTTP"
        raise FieldtapeError(
            f"{settings.relative(cassette.path)} holds {has}, and {form} can hold only "
            f"{exporting.PLURALS[holds]}. `fieldtape show --json` gives any cassette."
        )
    text, losses = exporting.export(cassette, form)
    sys.stdout.write(text)
    for loss in losses:
        say(loss, label="note")
