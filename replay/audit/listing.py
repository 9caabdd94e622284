"""List the cassettes: all of them, the stale ones, and those with messages in a journal."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...capture.git_dates import GitDates
from ...cassettes.errors import Unreadable
from ...cassettes.settings import Settings
from ...cassettes.store import names, reading
from .ledger import Finding, Fixture
from .rules import cassette_rules


def list_cassettes(settings: Settings, now: dt.datetime) -> Iterator[tuple[Fixture, Finding | None]]:
    """Yield a row for each cassette, with a finding if it cannot be read."""
    history = GitDates(settings.root)
    for path in names.cassette_files(settings.dir):
        try:
            cassette, _ = reading.read_with_document(path, settings, to_rewrite=False, to_list=True)
            fixture = cassette_rules.fixture_of(history.dated(cassette), settings, now)
        except Unreadable as error:
            if not error.is_no_cassette:
                yield cassette_rules.broken(path, error, settings)
            continue
        if names.is_pending(path) and fixture.status in ("fresh", "unverified", "stale"):
            fixture = replace(fixture, status="pending")
        yield fixture, None


def stale_cassettes(settings: Settings, now: dt.datetime) -> list[Path]:
    """Return the path of each cassette that the audit calls stale."""
    from .scan import audit

    rows = audit([], settings, now).fixtures
    return [settings.root / row.path for row in rows if row.status == "stale" and row.line is None]


def cassettes_with_journals(settings: Settings) -> list[Path]:
    """Return the path of each cassette that has a journal, which is named `.STEM.ID.journal`."""
    journals = settings.dir.rglob(".*.journal")
    return sorted({path.with_name(path.name[1:].rsplit(".", 2)[0] + ".yaml") for path in journals})
