"""Turn a complete HTTP request into a call on the current tape."""

import re
from collections.abc import Iterable
from typing import TypeVar

from ....cassettes.kinds import HTTP
from ....cassettes.model import HttpOutcome, HttpRequest
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.headers import to_header_block
from ....cassettes.protocols.http.matching import normalise_url
from ...tape import stack
from ...tape.active import ActiveTape
from ...tape.call import Call

T = TypeVar("T")

_CONTENT_ENCODING = re.compile(r"\ncontent-encoding: (.*)")


def tape_for(url: str) -> ActiveTape | None:
    """Return the tape that serves a URL, or None if the request should go out untouched."""
    tape = stack.current()
    if tape and tape.settings.passthrough and tape.is_passthrough(HTTP, HttpRequest("GET", url)):
        return None
    return tape


class HttpCall(Call[T, HttpRequest, HttpOutcome]):
    """An HTTP call whose request body has been read completely."""

    kind = HTTP

    def __init__(
        self, tape: ActiveTape, method: str, url: str, headers: Iterable[tuple[bytes, bytes]], body: bytes
    ) -> None:
        block = to_header_block(headers)
        self.request = HttpRequest(method, normalise_url(url), block)
        self.input = body
        if body and (coding := _CONTENT_ENCODING.search(f"\n{block.lower()}")):
            plain = codings.unpacked(body, coding[1], tape.settings.max_stream)
            self.input = body if plain is None else plain
