"""Secrets that are still in a stored cassette, ours or another tool's."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from .. import secrets
from .._base.text import as_utf8, to_bytes
from .._base.trees import texts_in
from ..errors import Malformed
from ..format import decoding
from ..kinds import KINDS
from ..model import Cassette
from ..redaction.redactor import RULES_VERSION
from ..settings import Settings
from .redact_stored import StoredRedactor

# What other tools, and people, put in a secret's place.
_STAND_IN = re.compile(
    rb"(?i)[<{\[][^<{\[\n]*[>}\]]|redact|dummy|filter|scrub|censor|placeholder|fake|invalid|x{6}|\*{3}|\.{3}"
)


class Left(NamedTuple):
    """The names of the secrets in a cassette, and a way to keep them out of a message."""

    names: list[str]
    hide: Callable[[str], str]


class Search:
    """Searches cassettes with today's rules, settings and environment."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._patterns = secrets.NamedSecrets(settings.secrets).patterns
        self._spellings = list(StoredRedactor(settings).searched_for)

    def in_cassette(self, cassette: Cassette, document: decoding.Document) -> Left | None:
        """What is left in a cassette, if anything. This uses up the document."""
        is_sealed = cassette.trust == "sealed"
        # Today's rules have already been over such a file, so only what has been named since can be in it.
        if (
            is_sealed
            and cassette.as_written
            and document.get("redaction") == str(RULES_VERSION)
            and not self._may_hold_one(cassette)
        ):
            return None
        sweeper = StoredRedactor(self._settings)
        if cassette.trust == "foreign":
            sweeper.sweep_interactions(cassette.interactions)
        else:
            with suppress(Malformed):
                sweeper.sweep(document)
        content = as_utf8(cassette.path.read_bytes())
        sweeper.text(content.decode(errors="replace") if not is_sealed else " ".join(comments_in(content)))
        names = [
            name for name in sorted(sweeper.removed) if cassette.trust != "foreign" or _is_real(name, sweeper)
        ]
        return Left(names, sweeper.text) if names else None

    def _may_hold_one(self, cassette: Cassette) -> bool:
        if not self._patterns and not self._spellings:
            return False
        parts = [(each.request, each.outcome, each.source, each.site) for each in cassette.interactions]
        texts = texts_in((cassette.note, cassette.recipe, parts))
        streams = [
            each.stream(channel) for each in cassette.interactions for channel in KINDS[each.kind].streams
        ]
        if any(stream.startswith(b"\x1f\x8b") for stream in streams):
            return True
        pieces = [
            *map(to_bytes, texts),
            *streams,
            *(each.text for stream in streams for each in secrets.fragmented(stream)),
        ]
        whole = b"\0".join(pieces)
        return any(spelling in whole for spelling in self._spellings) or any(
            pattern.search(piece) for pattern in self._patterns for piece in pieces
        )


def comments_in(content: bytes) -> list[str]:
    """The comments at the margin of a cassette, where no block of output can reach."""
    return [line.decode(errors="replace").rstrip() for line in re.findall(rb"(?m)^#.*", content)]


def _is_real(name: str, sweeper: StoredRedactor) -> bool:
    """In another tool's file a credential's place mostly holds a stand-in, and most cookies are harmless."""
    value = sweeper.value_of(name)
    if name.startswith("pattern") or name in os.environ:
        return True
    harmless_cookie = name.startswith("cookie.") and not re.search(r"(?i)sess|sid\b|auth|token|jwt", name)
    return (
        not harmless_cookie
        and not _STAND_IN.search(value)
        and (secrets.looks_random(value, 12) or b"PRIVATE KEY" in value)
    )
