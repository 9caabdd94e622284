"""What the readers share: an HTTP exchange out of the loose parts that other tools store."""

import base64
import datetime as dt
import email.utils
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, cast

from .._base.quantities import parse_time, size
from .._base.text import to_bytes, to_text
from ..errors import FieldtapeError, Malformed
from ..kinds import HTTP
from ..model import UNDATED, Event, HttpOutcome, HttpRequest, Interaction, Source
from ..protocols.http import codings
from ..protocols.http.headers import Headers
from ..protocols.http.matching import tidy_url
from ..protocols.loose_json import LooseJson

_HEADER_NAME = re.compile(r"[^\s:\0]+")
_GZIP = b"\x1f\x8b\x08"


class Exchange(NamedTuple):
    """A request and its response, as a reader found them. Headers may be in any tool's layout."""

    method: LooseJson
    url: str
    request_headers: LooseJson
    sent: bytes
    status: LooseJson
    reason: str
    headers: LooseJson
    body: bytes
    recorded_at: str = ""

    def interaction(self, max_stream: int) -> Interaction:
        """The exchange as ours, with its bodies decoded. It has no date but its `recorded_at`."""
        status = re.match(r"\d{1,3}\b", self.status.json)
        if not self.url or not status:
            raise Malformed("has no URL or no status")
        request_headers, headers = _headers(self.request_headers), _headers(self.headers)
        sent = _decoded(self.sent, request_headers, max_stream)
        request = HttpRequest(self.method.text.upper() or "GET", tidy_url(self.url), _block(request_headers))
        events = [Event(0, "sent", sent)] if sent else []
        outcome = HttpOutcome(error="dropped", message="the request failed when it was recorded")
        if int(status[0]) >= 100:
            body = _decoded(self.body, headers, max_stream)
            outcome = HttpOutcome(
                status=int(status[0]),
                reason=" ".join(self.reason.split()),
                headers=_block(headers),
                decoded=bool(codings.names(headers.get("content-encoding"))),
            )
            events += [Event(0, "head", status[0].encode()), *([Event(0, "body", body)] if body else ())]
        interaction = Interaction(
            HTTP.name, request, tuple(events), outcome, date_in(self.recorded_at) or UNDATED, Source()
        )
        return replace(interaction, source=HTTP.source(interaction))


def data_of(value: LooseJson, encoding: str = "") -> bytes:
    """A body's bytes, from bytes, text in some encoding, a list of pieces, or parsed JSON."""
    given: object = value.value
    if isinstance(given, bytes):
        return given
    if isinstance(given, str):
        with suppress(LookupError, ValueError):  # text that starts like gzip stands for its bytes
            return given.encode("latin-1" if given.startswith("\x1f\x8b") else encoding or "utf-8")
        return given.encode("utf-8", "replace")
    if isinstance(given, list) and all(isinstance(piece, bytes) for piece in cast(list[object], given)):
        return b"".join(cast(list[bytes], given))
    return b"" if given is None else json_of(value)


def json_of(value: LooseJson) -> bytes:
    """A parsed body as JSON again."""
    return json.dumps(value.value, ensure_ascii=False, default=str).encode("utf-8", "replace")


def wrapped_body(body: LooseJson) -> bytes:
    """A body as Ruby VCR, and betamax after it, store one."""
    if body["base64_string"]:
        return base64.b64decode(body["base64_string"].text)
    return data_of(body["string"], body["encoding"].text) if isinstance(body.value, dict) else data_of(body)


def date_in(text: str) -> dt.datetime | None:
    """A date in ISO's spelling or in HTTP's."""
    with suppress(ValueError):
        return parse_time(text.strip()).replace(microsecond=0)
    with suppress(ValueError, OverflowError):
        return parse_time(email.utils.parsedate_to_datetime(text).isoformat())
    return None


def _headers(headers: LooseJson) -> Headers:
    return Headers(
        (name, line.strip())
        for name, values in _named(headers)
        for value in (list(values) if isinstance(values.value, list) else [values])
        if _HEADER_NAME.fullmatch(name)  # HTTP/2's `:authority` is no header
        for line in _text(value).replace("\r", "").replace("\0", "").split("\n")  # Chrome joins repeats so
    )


def _named(headers: LooseJson) -> Iterator[tuple[str, LooseJson]]:
    """Headers as a mapping, as HAR's objects, as pairs, or as lines."""
    given: object = headers.value
    if isinstance(given, dict):
        yield from (
            (_text(LooseJson(name)), LooseJson(value))
            for name, value in cast(dict[object, object], given).items()
        )
    for item in headers:
        if item.text:
            name, _, value = item.text.partition(":")
            yield name, LooseJson(value.strip())
        elif len(pair := list(item)) == 2:
            yield _text(pair[0]), pair[1]
        else:
            yield item["name"].text, item["value"]


def _text(value: LooseJson) -> str:
    return to_text(data_of(value)) if isinstance(value.value, bytes | str) else value.json


def _block(headers: Headers) -> str:
    return "".join(f"{name}: {value}\n" if value else f"{name}:\n" for name, value in headers)


def _decoded(body: bytes, headers: Headers, limit: int) -> bytes:
    """Tools decode a body and keep its header, or the reverse, so the bytes are what counts."""
    coding = headers.get("content-encoding")
    if (
        body.startswith(_GZIP)
        and re.search("json|text|xml", headers.get("content-type") or "")
        and not coding
    ):
        coding = "gzip"
    try:
        plain = codings.unpacked(body, coding, limit) or body
    except FieldtapeError:
        if to_bytes(body.decode(errors="replace")) == body:
            return body
        raise Malformed(
            f"is compressed with {coding}", "Install the decoders: pip install brotli zstandard"
        ) from None
    if len(plain) > limit:
        raise Malformed(f"has a body of more than {size(limit)}", "Raise max_stream in the settings.")
    return plain
