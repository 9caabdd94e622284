"""Find the secrets that remain in a stored cassette, whether fieldtape or another tool wrote it."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from .. import secrets
from .._base.text import as_utf8, to_bytes
from .._base.trees import texts_in
from ..errors import Malformed
from ..format import comments, decoding
from ..kinds import KINDS
from ..model import Cassette
from ..redaction.redactor import RULES_VERSION
from ..redaction.repacking import Unremovable
from ..settings import Settings
from .redact_stored import StoredRedactor

# What other tools, and people, put in a secret's place.
_DUMMY_VALUE = re.compile(
    rb"(?i)[<{\[][^<{\[\n]*[>}\]]|redact|dummy|filter|scrub|censor|placeholder|fake|invalid|x{6}|\*{3}|\.{3}"
)


class StoredSecrets(NamedTuple):
    """The names of the secrets left in a cassette, and a function that redacts them from a message."""

    names: list[str]
    hide: Callable[[str], str]


class Search:
    """Searches cassettes with the current rules, settings and environment."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._patterns = secrets.NamedSecrets(settings.secrets).patterns
        redactor = StoredRedactor(settings)
        self._search_terms, self._layers = list(redactor.search_terms), redactor.layers

    def in_cassette(self, cassette: Cassette, document: decoding.Document) -> StoredSecrets | None:
        """Return the secrets left in a cassette, or None. This modifies `document`."""
        is_sealed = cassette.trust == "sealed"
        is_up_to_date = is_sealed and cassette.as_written and document.get("redaction") == str(RULES_VERSION)
        # The current rules have already redacted such a file, so it can only hold a secret named since.
        if is_up_to_date and not self._may_hold_secret(cassette):
            return None
        redactor = StoredRedactor(self._settings, cassette)
        with suppress(Malformed, Unremovable):  # By then the redactor has noted the secret.
            if cassette.trust == "foreign":
                redactor.interactions(cassette.interactions)
            else:
                redactor.redact_document(document)
        content = as_utf8(cassette.path.read_bytes())
        redactor.text(
            content.decode(errors="replace")
            if not is_sealed
            else " ".join(each.text for each in comments.find(content))
        )
        names = sorted(redactor.removed)
        if cassette.trust == "foreign":
            names = [name for name in names if _is_real(name, redactor)]
        return StoredSecrets(names, redactor.text) if names else None

    def _may_hold_secret(self, cassette: Cassette) -> bool:
        if not self._patterns and not self._search_terms:
            return False
        calls = cassette.interactions
        parts = [(call.request, call.outcome, call.source, call.site) for call in calls]
        texts = texts_in((cassette.note, cassette.recipe, parts))
        streams = [call.stream(channel) for call in calls for channel in KINDS[call.kind].streams]
        streams = [layer for data in (*map(to_bytes, texts), *streams) for layer in self._layers(data)]
        rejoined = [fragments.text for stream in streams for fragments in secrets.fragmented(stream)]
        pieces = [*streams, *rejoined]
        whole = b"\0".join(pieces)
        if any(term in whole for term in self._search_terms):
            return True
        return any(pattern.search(piece) for pattern in self._patterns for piece in pieces)


def _is_real(name: str, redactor: StoredRedactor) -> bool:
    """Whether a match in another tool's file is a real secret, not a dummy value or a harmless cookie."""
    value = redactor.value_of(name) or b""
    if name.startswith("pattern") or name in os.environ:
        return True
    if name.startswith("cookie.") and not re.search(r"(?i)sess|sid\b|auth|token|jwt", name):
        return False
    return not _DUMMY_VALUE.search(value) and (secrets.looks_random(value, 12) or b"PRIVATE KEY" in value)
