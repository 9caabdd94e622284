"""The rules that judge one cassette by itself."""

import datetime as dt
import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...cassettes._base.text import shell_word
from ...cassettes.errors import Unreadable
from ...cassettes.format import decoding
from ...cassettes.model import Cassette
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, find_stored_secrets, freshness, names, reading
from .ledger import Finding, Fixture

_INSTEAD_OF_A_DATE = {"edited": "changed since capture", "typed": "never", "broken": "-"}


def fixture_of(cassette: Cassette, settings: Settings, as_of: dt.datetime) -> Fixture:
    """A cassette's line in the ledger."""
    status = freshness.status(cassette, settings, as_of)
    captured_at = None if status == "typed" else cassette.captured_at
    replaces = cassette.replaces if cassette.interactions or cassette.trust in ("sealed", "foreign") else None
    shown, dated_by = settings.relative(cassette.path), captured_at and cassette.date_source
    return Fixture(
        shown,
        cassette.name,
        status,
        replaces,
        captured_at,
        dated_by,
        len(cassette.interactions),
        format=cassette.format,
    )


def date_of(fixture: Fixture, as_of: dt.datetime) -> str:
    """A fixture's date for people, with its evidence if fieldtape did not take it itself."""
    if fixture.status in _INSTEAD_OF_A_DATE or not fixture.captured_at:
        return _INSTEAD_OF_A_DATE.get(fixture.status, "undated")
    basis = freshness.DATED_BY.get(fixture.date_source or "")
    return freshness.dated(fixture.captured_at, as_of) + (f", by {basis}" if basis else "")


def broken(path: Path, error: Unreadable, settings: Settings) -> tuple[Fixture, Finding]:
    """The line and the finding of a file that cannot be read."""
    shown, cause = settings.relative(path), error.cause if os.path.exists(path) else "it is a link to nothing"
    return Fixture(shown, names.name_of(path, settings), "broken"), Finding(
        "broken", shown, f"cannot be read: {cause}", error.fix
    )


def pending(path: Path, settings: Settings) -> Finding:
    """The finding of a capture that waits."""
    words = names.command_words(names.without_pending(path), settings)
    fix = f"fieldtape accept {words}, or fieldtape reject {words}"
    return Finding("pending", settings.relative(path), "waits to be accepted or rejected", fix)


class Rules:
    """Judges cassettes, one at a time."""

    def __init__(self, settings: Settings, as_of: dt.datetime) -> None:
        self._settings = settings
        self._as_of = as_of
        self._leftovers = find_stored_secrets.Search(settings)

    def judge(self, cassette: Cassette, document: decoding.Document) -> tuple[Fixture, list[Finding]]:
        """A cassette's line in the ledger, and what is wrong with it. This uses up the document."""
        fixture = fixture_of(cassette, self._settings, self._as_of)
        findings = list(self._findings(cassette, fixture))
        if not (left := self._leftovers.in_cassette(cassette, document)):
            return fixture, findings
        hide = left.hide  # so that no other message quotes a secret
        findings = [replace(each, message=hide(each.message), fix=hide(each.fix)) for each in findings]
        return replace(fixture, replaces=hide(fixture.replaces or "") or None), [
            self._secret(cassette, left),
            *findings,
        ]

    def secrets(self, cassette: Cassette, document: decoding.Document) -> list[Finding]:
        """Only the secrets, for a file that is no fixture yet."""
        left = self._leftovers.in_cassette(cassette, document)
        return [self._secret(cassette, left)] if left else []

    def _findings(self, cassette: Cassette, fixture: Fixture) -> Iterator[Finding]:
        settings, shown, status = self._settings, fixture.path, fixture.status
        if status == "stale":
            again = capture_commands.capture_again(cassette, settings)
            yield Finding(status, shown, freshness.staleness(cassette, settings, self._as_of), again)
        elif status in ("edited", "typed"):
            yield Finding(
                status, shown, *reading.distrust(cassette, settings, self._as_of), identity=cassette.digest
            )
        elif not fixture.captured_at and cassette.interactions:
            message = (
                "is undated: it has no recorded_at, Date header or model's answer to go by, and no commit"
            )
            yield Finding("undated", shown, message, "Commit it, audit a full clone, or record it again")
        if settings.allowed_signers and status not in ("edited", "typed"):
            from ...capture import signing

            if fault := signing.why_unsigned(cassette, settings):
                words = names.command_words(cassette.path, settings)
                first = "Import it" if cassette.trust == "foreign" else "Review it"
                yield Finding(
                    "unsigned",
                    shown,
                    fault,
                    f"{first}, then: fieldtape sign {words} --key FILE",
                    identity=cassette.digest,
                )

    def _secret(self, cassette: Cassette, left: find_stored_secrets.Left) -> Finding:
        words, shown = (
            names.command_words(cassette.path, self._settings),
            self._settings.relative(cassette.path),
        )
        remove = {
            "sealed": f"fieldtape redact {words}",
            "foreign": f"make a redacted copy, and move that over it: fieldtape import {shell_word(shown)}",
        }
        then = remove.get(cassette.trust, "take it out of the file")
        fix = f"Revoke it, since the file may have been shared. Then {then}"
        checksum = hashlib.sha256(cassette.path.read_bytes().replace(b"\r", b"")).hexdigest()
        return Finding(
            "secret", shown, f"holds a secret: {', '.join(left.names[:5])}", fix, identity=checksum
        )
