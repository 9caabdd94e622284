"""Check one cassette for age, edits, signatures and secrets."""

import datetime as dt
import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....cassettes._base.text import shell_word
from ....cassettes.errors import Unreadable
from ....cassettes.format import decoding
from ....cassettes.model import Cassette
from ....cassettes.settings import Settings
from ....cassettes.store import capture_commands, find_stored_secrets, freshness, names, reading
from ..ledger import Finding, Fixture

_MAX_SECRETS_NAMED = 5
_INSTEAD_OF_A_DATE = {"edited": "changed since capture", "typed": "never", "broken": "-"}


def fixture_of(cassette: Cassette, settings: Settings, as_of: dt.datetime) -> Fixture:
    """Return a cassette's ledger entry."""
    status = freshness.status(cassette, settings, as_of)
    captured_at = None if status == "typed" else cassette.captured_at
    date_source = cassette.date_source if captured_at else None
    replaces = cassette.replaces if cassette.interactions or cassette.trust in ("sealed", "foreign") else None
    path, calls = settings.relative(cassette.path), len(cassette.interactions)
    return Fixture(
        path, cassette.name, status, replaces, captured_at, date_source, calls, format=cassette.format
    )


def date_of(fixture: Fixture, as_of: dt.datetime) -> str:
    """Format a fixture's date, and say where it came from if fieldtape did not record it."""
    if fixture.status in _INSTEAD_OF_A_DATE or not fixture.captured_at:
        return _INSTEAD_OF_A_DATE.get(fixture.status, "undated")
    basis = freshness.DATE_SOURCE_LABELS.get(fixture.date_source or "")
    return freshness.dated(fixture.captured_at, as_of) + (f", by {basis}" if basis else "")


def broken(path: Path, error: Unreadable, settings: Settings) -> tuple[Fixture, Finding]:
    """Return the ledger entry and the finding for a file that cannot be read."""
    cause = error.cause if os.path.exists(path) else "it is a link to nothing"
    fixture = Fixture(settings.relative(path), names.name_of(path, settings), "broken")
    return fixture, Finding("broken", fixture.path, f"cannot be read: {cause}", error.fix, detail=cause)


def pending(path: Path, settings: Settings) -> Finding:
    """Return the finding for a pending capture."""
    words = names.command_words(names.without_pending(path), settings)
    fix = f"fieldtape accept {words}, or fieldtape reject {words}"
    return Finding("pending", settings.relative(path), "waits to be accepted or rejected", fix, detail="")


class CassetteRules:
    """Checks cassettes, one at a time."""

    def __init__(self, settings: Settings, as_of: dt.datetime) -> None:
        self._settings = settings
        self._as_of = as_of
        self._secret_search = find_stored_secrets.Search(settings)

    def check(self, cassette: Cassette, document: decoding.Document) -> tuple[Fixture, list[Finding]]:
        """Return a cassette's ledger entry and its findings. The document must not be used afterwards."""
        fixture = fixture_of(cassette, self._settings, self._as_of)
        findings = list(self._findings(cassette, fixture))
        secrets = self._secret_search.in_cassette(cassette, document)
        if not secrets:
            return fixture, findings
        hide = secrets.hide  # The other messages may quote a secret.
        fixture = replace(fixture, replaces=hide(fixture.replaces or "") or None)
        findings = [replace(found, message=hide(found.message), fix=hide(found.fix)) for found in findings]
        return fixture, [self._secret(cassette, secrets), *findings]

    def secrets(self, cassette: Cassette, document: decoding.Document) -> list[Finding]:
        """Check a pending capture, for secrets only."""
        secrets = self._secret_search.in_cassette(cassette, document)
        return [self._secret(cassette, secrets)] if secrets else []

    def _findings(self, cassette: Cassette, fixture: Fixture) -> Iterator[Finding]:
        settings, shown, status = self._settings, fixture.path, fixture.status
        if status == "stale":
            again = capture_commands.capture_again(cassette, settings)
            message = freshness.staleness(cassette, settings, self._as_of)
            yield Finding(status, shown, message, again, detail="")
        elif status in ("edited", "typed"):
            message, fix = reading.explain_untrusted(cassette, settings, self._as_of)
            has_a_faulty_claim = status == "typed" and cassette.claim
            detail = None if has_a_faulty_claim else ""
            yield Finding(status, shown, message, fix, identity=cassette.digest, detail=detail)
        elif not fixture.captured_at and (cassette.interactions or cassette.note):
            message = (
                "is undated: it has no recorded_at, Date header or model's answer to go by, and no commit"
            )
            fix = "Commit it, audit a full clone, or record it again"
            yield Finding("undated", shown, message, fix, detail="")
        if settings.allowed_signers and status not in ("edited", "typed"):
            from ....capture import signing

            if fault := signing.why_unsigned(cassette, settings):
                words = names.command_words(cassette.path, settings)
                first = "Import it" if cassette.trust == "foreign" else "Review it"
                fix = f"{first}, then: fieldtape sign {words} --key FILE"
                yield Finding("unsigned", shown, fault, fix, identity=cassette.digest)

    def _secret(self, cassette: Cassette, secrets: find_stored_secrets.StoredSecrets) -> Finding:
        words = names.command_words(cassette.path, self._settings)
        shown = self._settings.relative(cassette.path)
        remove = {
            "sealed": f"fieldtape redact {words}",
            "foreign": f"make a redacted copy, and move that over it: fieldtape import {shell_word(shown)}",
        }
        then = (
            remove[cassette.trust]
            if cassette.interactions and cassette.trust in remove
            else "take it out of the file"
        )
        fix = f"Revoke it, since the file may have been shared. Then {then}"
        checksum = hashlib.sha256(cassette.path.read_bytes().replace(b"\r", b"")).hexdigest()
        named = ", ".join(secrets.names[:_MAX_SECRETS_NAMED])
        return Finding("secret", shown, f"holds a secret: {named}", fix, identity=checksum, detail=named)
