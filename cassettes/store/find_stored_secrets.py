"""Find the secrets that remain in a stored cassette, whether fieldtape or another tool wrote it."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from .. import secrets
from .._base.text import as_utf8, to_bytes, to_text
from .._base.trees import texts_in
from ..errors import Malformed
from ..format import comments, decoding, nodes
from ..kinds import KINDS
from ..model import Cassette
from ..redaction.redactor import RULES_VERSION
from ..redaction.repacking import Unremovable
from ..settings import Settings
from .editing.redact_stored import StoredRedactor
from .leaks import Leaks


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
        self._leaks = Leaks(settings, redactor.variables)

    def in_cassette(self, cassette: Cassette, document: decoding.Document) -> StoredSecrets | None:
        """Return the secrets left in a cassette, or None. This modifies `document`."""
        if cassette.trust == "foreign":
            return self._in_foreign(cassette, nodes.read_text(document.get("unread", "")))
        is_sealed = cassette.trust == "sealed"
        is_up_to_date = is_sealed and cassette.as_written and document.get("redaction") == str(RULES_VERSION)
        # The current rules have already redacted such a file, so it can only hold a secret named since.
        if is_up_to_date and not self._may_hold_secret(cassette):
            return None
        redactor = StoredRedactor(self._settings, cassette)
        with suppress(Malformed, Unremovable):  # By then the redactor has noted the secret.
            redactor.redact_document(document)
        content = as_utf8(cassette.path.read_bytes())
        redactor.text(
            content.decode(errors="replace")
            if not is_sealed
            else " ".join(each.text for each in comments.find(content))
        )
        names = sorted(redactor.removed)
        return StoredSecrets(names, redactor.text) if names else None

    def _in_foreign(self, cassette: Cassette, unread: str) -> StoredSecrets | None:
        if not (leaks := self._leaks.in_file(cassette.interactions, to_bytes(unread))):
            return None

        def hide(text: str) -> str:
            for value in sorted(leaks, key=len, reverse=True):
                for spelt in (to_text(value), quote(value, safe="")):
                    text = text.replace(spelt, f"<secret:{leaks[value]}>")
            return StoredRedactor(self._settings).text(text) if "://" in text else text

        return StoredSecrets(sorted(set(leaks.values())), hide)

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
