"""Find the headers that hold a checksum of a body. They would confirm a guess at a secret in it."""

import re
from collections.abc import Iterator

from .._base.text import to_bytes
from ..model import HttpOutcome, HttpRequest, Interaction
from ..secrets import KnownSecrets

NAME = "checksum"
_HEADER = re.compile(r'(?im)^[\w-]*(?:etag|checksum|crc|md5|sha\d|digest|hash)[\w-]*: (?:W/)?"?([^"\n]+)')
_LIKE_A_CHECKSUM = re.compile(r"(?!CRC|SHA|FULL_OBJECT|COMPOSITE|ENABLED|UNSIGNED-|STREAMING-).{6,}")


def in_headers(interaction: Interaction, known: KnownSecrets) -> Iterator[bytes]:
    """Yield the checksums of those bodies of an HTTP exchange that hold a secret."""
    request, outcome = interaction.request, interaction.outcome
    if not isinstance(request, HttpRequest) or not isinstance(outcome, HttpOutcome):
        return
    # The answer to a PUT describes what was sent.
    answered = ("body", "sent") if request.method == "PUT" else ("body",)
    for headers, channels in ((request.headers, ("sent",)), (outcome.headers, answered)):
        values = [value for value in _HEADER.findall(headers or "") if _LIKE_A_CHECKSUM.fullmatch(value)]
        if values and any(any(known.replacements(interaction.stream(each))) for each in channels):
            yield from map(to_bytes, values)
