"""`fieldtape list`."""

import sys

import click

from ...capture.git_dates import GitDates
from ...cassettes._base import clock
from ...cassettes.errors import Unreadable
from ...cassettes.settings import load_settings
from ...cassettes.store import names, reading
from ...replay.audit import cassette_rules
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
    settings, now = load_settings(folder), clock.now()
    rows = [("STATUS", "NAME", "REPLACES", "CAPTURED")]
    errors: list[str] = []
    history = GitDates(settings.root)
    for path in names.cassette_files(settings.dir):
        try:
            fixture = cassette_rules.fixture_of(history.dated(reading.read(path, settings)), settings, now)
        except Unreadable as error:
            if error.is_no_cassette:
                continue
            fixture, finding = cassette_rules.broken(path, error, settings)
            errors.append(f"{finding.path} {finding.message}.\n{finding.fix}")
        status = (
            "pending"
            if names.is_pending(path) and fixture.status in ("fresh", "unverified", "stale")
            else fixture.status
        )
        rows.append((status, fixture.name, fixture.replaces or "-", cassette_rules.date_of(fixture, now)))
    for path in sorted(
        {
            each.with_name(each.name[1:].rsplit(".", 2)[0] + ".yaml")
            for each in settings.dir.rglob(".*.journal")
        }
    ):
        words = names.command_words(path, settings)
        say(
            f"{settings.relative(path)} has messages in a journal. If their capture has ended: "
            f"fieldtape accept {words}",
            label="note",
        )
    if len(rows) == 1:
        say(f"No cassettes in {settings.relative(settings.dir)}. Next: fieldtape capture run NAME -- COMMAND")
        say("To find other tools' cassettes anywhere in the project: fieldtape audit")
        return
    table(rows)
    for error in errors:
        say(error, label="error")
    sys.exit(2 if errors else 0)
