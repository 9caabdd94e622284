"""Convert HTTP exchanges to and from the parts that other tools store."""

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
from .._base.text import is_utf8, to_bytes, to_text
from ..errors import FieldtapeError, Malformed
from ..kinds import HTTP
from ..model import UNDATED, Event, HttpInteraction, HttpOutcome, HttpRequest, Interaction, Source
from ..protocols.http import codings
from ..protocols.http.headers import Headers
from ..protocols.http.matching import normalise_url
from ..protocols.loose_json import LooseJson

_HEADER_NAME = re.compile(r"[^\s:\0]+")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a]")
#: A whole value that was a secret: cassetter's mark, or the usual placeholder of VCR and betamax.
_FILTERED = re.compile(rb"""(?<=[="/])(?:\[FILTERED\]|%5BFILTERED%5D|<[A-Z][A-Z_\d]+>)(?=[&"/?]|\Z)""")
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
    #: The response had a body that the tool left out. Code that reads it must not get an empty one.
    lacks_body: bool = False
    #: As in `Interaction`.
    redacted: tuple[str, ...] = ()

    def with_wildcards(self) -> "Exchange":
        """Let any value match where the tool took a secret out of the request."""
        names: list[str] = []

        def placeholder(_: re.Match[bytes]) -> bytes:
            names.append(f"secret:filtered_{len(names) + 1}")
            return f"<{names[-1]}>".encode()

        url, sent = (_FILTERED.sub(placeholder, data) for data in (to_bytes(self.url), self.sent))
        return self._replace(url=to_text(url), sent=sent, redacted=tuple(names)) if names else self

    def interaction(self, max_stream: int) -> Interaction:
        """Convert the exchange to an interaction with decoded bodies, dated by `recorded_at` alone."""
        status = re.match(r"\d{1,3}\b", self.status.json)
        if not self.url or not status:
            raise Malformed("has no URL or no status")
        request_headers, headers = _headers(self.request_headers), _headers(self.headers)
        sent = _decoded(self.sent, request_headers, max_stream)
        request = HttpRequest(
            self.method.text.upper() or "GET", normalise_url(self.url), _block(request_headers)
        )
        events = [Event(0, "sent", sent)] if sent else []
        outcome = HttpOutcome(error="dropped", message="the request failed when it was recorded")
        if int(status[0]) >= 100:
            body = _decoded(self.body, headers, max_stream)
            outcome = HttpOutcome(
                status=int(status[0]),
                reason=" ".join(self.reason.split()),
                headers=_block(headers),
                closed_early=self.lacks_body,
                decoded=bool(codings.names(headers.get("content-encoding"))),
            )
            events.append(Event(0, "head", status[0].encode()))
            if body:
                events.append(Event(0, "body", body))
        date = parse_date(self.recorded_at) or UNDATED
        interaction = Interaction(
            HTTP.name, request, tuple(events), outcome, date, Source(), redacted=self.redacted
        )
        return interaction.with_origin(date, _source(interaction))


def start_of(body: bytes) -> bytes:
    """Return the first events of a stream, which name its model and its date, or any other body whole."""
    return (
        b"\n\n".join([*body.split(b"\n\n", 4)[:4], b""]) if body.startswith((b"data:", b"event:")) else body
    )


def _source(interaction: HttpInteraction) -> Source:
    start = start_of(body := interaction.body)
    if len(start) < len(body):
        events = (Event(0, "sent", interaction.sent), Event(0, "body", start))
        source = HTTP.source(replace(interaction, events=events))
        if source.name != source.server or b'"model' not in body:
            return source
    return HTTP.source(interaction)


def body_bytes(value: LooseJson, encoding: str = "") -> bytes:
    """Return a body's bytes, from bytes, text in some encoding, a list of pieces, or parsed JSON."""
    raw: object = value.value
    if isinstance(raw, bytes):
        return raw
    if isinstance(raw, str):
        with suppress(LookupError, ValueError):  # text that starts like gzip stands for its bytes
            return raw.encode("latin-1" if raw.startswith("\x1f\x8b") else encoding or "utf-8")
        return raw.encode("utf-8", "replace")
    if isinstance(raw, list) and all(isinstance(piece, bytes) for piece in cast(list[object], raw)):
        return b"".join(cast(list[bytes], raw))
    return b"" if raw is None else json_of(value)


def json_of(value: LooseJson) -> bytes:
    """Serialise a parsed body as JSON again."""
    return json.dumps(value.value, ensure_ascii=False, default=str).encode("utf-8", "replace")


def wrapped_body(body: LooseJson) -> bytes:
    """Decode a body that is stored as Ruby VCR and betamax store it."""
    if body["base64_string"]:
        return base64.b64decode(body["base64_string"].text)
    encoding = body["encoding"].text.replace("Windows-31J", "cp932")  # Python before 3.13 lacks Ruby's name.
    return body_bytes(body["string"], encoding) if isinstance(body.value, dict) else body_bytes(body)


def parse_date(text: str) -> dt.datetime | None:
    """Parse a date in ISO 8601 or HTTP format, or return None."""
    if text and not text.endswith(" GMT"):  # Trying every other format first is slow.
        with suppress(ValueError):
            return parse_time(text.strip()).replace(microsecond=0)
    with suppress(ValueError, OverflowError):
        return parse_time(email.utils.parsedate_to_datetime(text).isoformat())
    return None


def unstreamed_headers(interaction: HttpInteraction) -> Headers:
    """Return a response's headers for an export, in which the body is one piece."""
    headers = interaction.headers.without("transfer-encoding")
    if interaction.outcome.closed_early:
        headers = headers.without("content-length")
    return Headers((name, valid_unicode(value)) for name, value in headers)


def valid_unicode(text: str) -> str:
    """Replace the undecodable bytes in a text, which other formats cannot hold."""
    return to_bytes(text).decode(errors="replace")


def _headers(headers: LooseJson) -> Headers:
    found: list[tuple[str, str]] = []
    for name, values in _header_pairs(headers):
        if _HEADER_NAME.fullmatch(name):  # HTTP/2's `:authority` is no header
            for value in cast("list[object]", values) if isinstance(values, list) else [values]:
                if isinstance(value, str) and value.isprintable():
                    found.append((name, value.strip()))
                    continue
                lines = _text(value).replace("\r", "").replace("\0", "").split("\n")  # Chrome joins repeats
                found += [(name, line.strip()) for line in lines]
    return Headers(found)


def _header_pairs(headers: LooseJson) -> Iterator[tuple[str, object]]:
    """Yield the names and values of headers that are a mapping, HAR's objects, pairs or lines."""
    raw: object = headers.value
    if isinstance(raw, dict):
        for key, item in cast(dict[object, object], raw).items():
            yield _text(key), item
    for item in headers:
        if item.text:
            name, _, value = item.text.partition(":")
            yield name, value.strip()
        elif len(pair := list(item)) == 2:
            yield _text(pair[0].value), pair[1].value
        else:
            yield item["name"].text, item["value"].value


def _text(value: object) -> str:
    if isinstance(value, str) and value.isascii():
        return value
    return to_text(body_bytes(LooseJson(value))) if isinstance(value, bytes | str) else LooseJson(value).json


def _block(headers: Headers) -> str:
    return "".join(f"{name}: {value}\n" if value else f"{name}:\n" for name, value in headers)


def _decoded(body: bytes, headers: Headers, limit: int) -> bytes:
    """Decompress a body by what its bytes are, since tools often store a Content-Encoding that is wrong."""
    coding = headers.get("content-encoding")
    says_text = re.search("json|text|xml", headers.get("content-type") or "")
    if says_text and not coding and body.startswith(_GZIP):
        coding = "gzip"
    if coding and is_utf8(body) and not _CONTROL.search(body):
        coding = None  # Already decoded. Deflate has no signature, and would make garbage of a short text.
    try:
        plain = codings.unpacked(body, coding, limit) or body
    except FieldtapeError:
        if is_utf8(body):  # The decoder is missing, but the tool has already decoded the body.
            return body
        fix = "Install the decoders: pip install brotli zstandard"
        raise Malformed(f"is compressed with {coding}", fix) from None
    if len(plain) > limit:
        raise Malformed(f"has a body of more than {size(limit)}", "Raise max_stream in the settings.")
    return plain
