"""`fieldtape amend`."""

from pathlib import Path
from typing import Any

import click

from ...cassettes._base.quantities import parse_duration
from ...cassettes.settings import Settings
from ...cassettes.store.editing import amending
from .. import options
from ..each_cassette import for_each


@click.command("amend")
@options.name
@click.option(
    "--drop", type=int, multiple=True, metavar="N", help="Drop this interaction, counted from 0. Repeatable."
)
@click.option("--note", metavar="TEXT", help="A note to keep in the cassette, or '' for none.")
@click.option(
    "--max-age",
    metavar="AGE",
    callback=options.checked(lambda age: age and parse_duration(age), keep_text=True),
    help="The age at which it goes stale, as in 30d, or '' for the project's.",
)
@click.option(
    "--do-not-repeat/--repeat",
    default=None,
    help="Mark it as having real effects, so that verify and refresh skip it "
    "unless it is named. --repeat takes the mark off.",
)
@options.folder
def command(name: str, folder: str | None, **changes: Any) -> None:
    """Drop an interaction from NAME, or change its note or marks. It keeps its date, and notes the change.

    \b
    Example:
      fieldtape amend refund --drop 0 --note 'the retry was noise'
    """
    if all(change in (None, ()) for change in changes.values()):
        raise click.UsageError("Say what to change: --drop, --note, --max-age or --do-not-repeat.")

    def amend(path: Path, settings: Settings) -> str:
        done = amending.amend(path, settings, **changes)
        return f"{settings.relative(path)}: {', '.join(done) or 'already so'}"

    for_each([name], folder, amend)
