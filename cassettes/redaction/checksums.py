"""Find the checksums of data that holds a secret. They would confirm a guess at it."""

import base64
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from .._base.text import to_bytes, to_text
from .._base.trees import map_text
from ..kinds import KINDS
from ..model import HttpOutcome, HttpRequest, Interaction
from ..model.records import OutcomeT, RequestT
from .placeholders import Edit, apply, rewrite

NAME = "checksum"
_HEADER = re.compile(
    r'(?im)^[\w-]{0,40}(?:etag|checksum|crc|md5|sha\d|digest|hash)[\w-]{0,40}: (?:W/)?"?([^"\n]+)'
)
_LIKE_A_CHECKSUM = re.compile(r"(?!CRC|SHA|FULL_OBJECT|COMPOSITE|ENABLED|UNSIGNED-|STREAMING-).{6,}")
_ALGORITHMS = ("md5", "sha1", "sha256", "sha384", "sha512")
_DIGESTS = (rb"[\da-f]{32,}", rb"[A-Za-z\d+/]{22,}", rb"[\w-]{22,}")


class Digests:
    """Replaces the digests of data that has changed with those of what it has become."""

    def __init__(self) -> None:
        self._new: dict[bytes, bytes] = {}

    def __bool__(self) -> bool:
        return bool(self._new)

    def add(self, old: bytes, new: bytes) -> None:
        """Note what some data has become."""
        if old != new:
            self._new.update(zip(_digests_of(old), _digests_of(new), strict=True))

    def edits(self, data: bytes) -> list[Edit]:
        """Return the edits for the old digests in some data, unless it is binary."""
        if b"\0" in data:
            return []
        words = (word for pattern in _DIGESTS for word in re.finditer(pattern, data))
        return sorted({Edit(*word.span(), self._new[word[0]]) for word in words if word[0] in self._new})

    def renewed_in(self, call: Interaction[RequestT, OutcomeT]) -> Interaction[RequestT, OutcomeT]:
        """Make what a call says of a repacked answer fit it, such as its digest in a package index."""

        def edit(text: str) -> str:
            return to_text(apply(to_bytes(text), self.edits(to_bytes(text))))

        events = tuple(rewrite(call.events, KINDS[call.kind].streams, self.edits))
        return replace(
            call, request=map_text(call.request, edit), events=events, outcome=map_text(call.outcome, edit)
        )


def _digests_of(data: bytes) -> Iterator[bytes]:
    for name in _ALGORITHMS:
        digest = hashlib.new(name, data, usedforsecurity=False).digest()
        yield digest.hex().encode()
        yield from (encode(digest).rstrip(b"=") for encode in (base64.b64encode, base64.urlsafe_b64encode))


def in_headers(interaction: Interaction, secret_in: Callable[[bytes], str | None]) -> Iterator[bytes]:
    """Yield the checksums of those bodies of an HTTP exchange that hold a secret."""
    request, outcome = interaction.request, interaction.outcome
    if not isinstance(request, HttpRequest) or not isinstance(outcome, HttpOutcome):
        return
    # The answer to a PUT describes what was sent.
    answered = ("body", "sent") if request.method == "PUT" else ("body",)
    for headers, channels in ((request.headers, ("sent",)), (outcome.headers, answered)):
        values = [value for value in _HEADER.findall(headers or "") if _LIKE_A_CHECKSUM.fullmatch(value)]
        if values and any(secret_in(interaction.stream(each)) for each in channels):
            yield from map(to_bytes, values)
