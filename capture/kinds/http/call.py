"""Turn a complete HTTP request into a call on the current tape."""

import os
import re
from collections.abc import Iterable
from typing import Any, TypeVar

from ....cassettes.kinds import HTTP
from ....cassettes.model import HttpOutcome, HttpRequest
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.headers import to_header_block
from ....cassettes.protocols.http.matching import is_multipart, is_repeating_form, normalise_url
from ...tape import stack
from ...tape.active import ActiveTape
from ...tape.call import Call
from . import origins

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
        self,
        tape: ActiveTape,
        method: str,
        url: str,
        headers: Iterable[tuple[bytes, bytes]],
        body: bytes,
        socket: str | None = None,
    ) -> None:
        """`socket` is the path of the Unix socket that the request goes to, if any."""
        block = to_header_block(headers)
        lowered = f"\n{block.lower()}"
        if body and (coding := _CONTENT_ENCODING.search(lowered)):
            plain = codings.unpacked(body, coding[1], tape.settings.max_stream)
            body = body if plain is None else plain
        self.input = body
        self.request = HttpRequest(
            method,
            normalise_url(url),
            block,
            chosen_by="code",
            origins=origins.from_sdk(lowered) if "-version: " in lowered else (),
            socket=socket,
            form=body if is_multipart(body) or is_repeating_form(body) else b"",
        )


def socket_name(address: Any) -> str | None:
    """Return a Unix socket's address as it is stored. An abstract one begins with `@`."""
    return os.fsdecode(address).replace("\0", "@") if address else None
