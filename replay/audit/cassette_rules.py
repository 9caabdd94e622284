"""The rules that judge one cassette by itself."""

import datetime as dt
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...cassettes import codec, freshness, leftovers, names, reading, recipes
from ...cassettes.errors import Malformed, Unreadable
from ...cassettes.model import Cassette
from ...cassettes.places import Places
from ...cassettes.redaction import RULES_VERSION
from ...cassettes.settings import Settings
from .ledger import Finding, Fixture


def fixture_of(cassette: Cassette, settings: Settings, as_of: dt.datetime) -> Fixture:
    """A cassette's line in the ledger."""
    status = freshness.status(cassette, settings, as_of)
    captured_at = None if status == "typed" else cassette.captured_at
    replaces = cassette.replaces if cassette.interactions or cassette.trust == "sealed" else None
    dated_by = captured_at and ("claim" if cassette.claim else "capture")
    return Fixture(
        settings.relative(cassette.path),
        cassette.name,
        status,
        replaces,
        captured_at,
        dated_by,
        len(cassette.interactions),
    )


def broken(path: Path, error: Unreadable, settings: Settings) -> tuple[Fixture, Finding]:
    """The line and the finding of a file that cannot be read."""
    shown, cause = settings.relative(path), error.cause if os.path.exists(path) else "it is a link to nothing"
    return Fixture(shown, names.name_of(path, settings), "broken"), Finding(
        "broken", shown, f"cannot be read: {cause}", error.fix
    )


def pending(path: Path, settings: Settings) -> Finding:
    """The finding of a capture that waits."""
    words = names.command_words(names.settled(path), settings)
    fix = f"fieldtape accept {words}, or fieldtape reject {words}"
    return Finding("pending", settings.relative(path), "waits to be accepted or rejected", fix)


class Rules:
    """Judges cassettes, one at a time."""

    def __init__(self, settings: Settings, as_of: dt.datetime) -> None:
        self._settings = settings
        self._as_of = as_of
        self._added_secrets = leftovers.AddedSince(settings)

    def judge(self, cassette: Cassette, document: codec.Document) -> tuple[Fixture, list[Finding]]:
        """A cassette's line in the ledger, and what is wrong with it. This uses up the document."""
        findings = list(self._secrets(cassette, document))
        if findings:  # so that no other message quotes the secret
            with suppress(Malformed):
                clean = codec.decode(document, cassette.name, cassette.path, Places(self._settings.root))
                cassette = replace(
                    cassette, interactions=clean.interactions, recipe=clean.recipe, note=clean.note
                )
        fixture = fixture_of(cassette, self._settings, self._as_of)
        return fixture, [*findings, *self._findings(cassette, fixture.status)]

    def _findings(self, cassette: Cassette, status: str) -> Iterator[Finding]:
        settings, shown = self._settings, self._settings.relative(cassette.path)
        if status == "stale":
            fix = f"Capture it again: {recipes.capture_again(cassette, settings)}"
            yield Finding(status, shown, freshness.staleness(cassette, settings, self._as_of), fix)
        elif status in ("edited", "typed"):
            yield Finding(status, shown, *reading.distrust(cassette, settings, self._as_of))
        if settings.allowed_signers and status not in ("edited", "typed"):
            from ...capture import signing

            if fault := signing.why_unsigned(cassette, settings):
                words = names.command_words(cassette.path, settings)
                yield Finding("unsigned", shown, fault, f"Review it, then: fieldtape sign {words} --key FILE")

    def _secrets(self, cassette: Cassette, document: codec.Document) -> Iterator[Finding]:
        is_sealed = cassette.trust == "sealed"
        # Today's rules have already been over such a file, so only what has been named since can be in it.
        if (
            is_sealed
            and document.get("redaction") == str(RULES_VERSION)
            and not self._added_secrets.may_be_in(cassette)
        ):
            return
        found: list[str] = []
        try:
            found = leftovers.sweep(document, self._settings)
        except Malformed:
            is_sealed = False
        if not found and not is_sealed:
            found = leftovers.in_file(cassette.path.read_bytes(), self._settings)
        words = names.command_words(cassette.path, self._settings)
        remove = f"fieldtape redact {words}" if is_sealed else "take it out of the file"
        if found:
            fix = f"Revoke it, since the file may have been shared. Then {remove}"
            yield Finding(
                "secret",
                self._settings.relative(cassette.path),
                f"holds a secret: {', '.join(found[:5])}",
                fix,
            )
