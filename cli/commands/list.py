"""`fieldtape list`."""

import sys

import click

from ...cassettes._base import clock
from ...cassettes.settings import load_settings
from ...cassettes.store import names
from ...replay.audit import listing
from ...replay.audit.rules import cassette_rules
from .. import options
from ..output.terminal import say, table


@click.command("list")
@options.folder
def command(folder: str | None) -> None:
    """List the cassettes, one a line: status, name, what it replaces, and when it was captured.

    \b
    Example:
      fieldtape list

    Exits 2 if a cassette cannot be read.
    """
    settings = load_settings(folder)
    now = clock.now()
    rows = [("STATUS", "NAME", "REPLACES", "CAPTURED")]
    errors: list[str] = []
    for row, finding in listing.list_cassettes(settings, now):
        rows.append((row.status, row.name, row.replaces or "-", cassette_rules.date_of(row, now)))
        if finding:
            errors.append(f"{finding.path} {finding.message}.\n{finding.fix}")
    for path in listing.cassettes_with_journals(settings):
        advice = f"If their capture has ended: fieldtape accept {names.command_words(path, settings)}"
        say(f"{settings.relative(path)} has messages in a journal. {advice}", label="note")
    if len(rows) == 1:
        say(f"No cassettes in {settings.relative(settings.dir)}. Next: fieldtape capture run NAME -- COMMAND")
        say("To find other tools' cassettes anywhere in the project: fieldtape audit")
        return
    table(rows)
    for error in errors:
        say(error, label="error")
    sys.exit(2 if errors else 0)
