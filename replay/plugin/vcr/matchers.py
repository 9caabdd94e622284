"""Adapt vcrpy's matchers to fieldtape cassettes, whose requests are redacted, normalized and decoded."""

import copy
import functools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.foreign.exchange import body_bytes
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.matching import body_key, normalise_url
from ....cassettes.protocols.loose_json import LooseJson
from ....cassettes.settings.ignore import Ignore
from ...matching.templates import matches_ignoring_secrets

#: The attribute that says whether a request was loaded from a fieldtape cassette.
IS_FIELDTAPE = "_fieldtape_ours"
_SECRET = "<secret:"
_MAX_DECOMPRESSED = 2**26


def tolerating_redaction(matcher: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Wrap a matcher so that it ignores the differences that storing a request introduces."""

    @functools.wraps(matcher)
    def match(actual: Any, stored: Any) -> Any:
        return matcher(actual, _with_secrets_filled(stored, actual))

    return match


def body_of(request: Any) -> bytes:
    """Return a vcrpy request's body as bytes, whatever its type."""
    body = request.body
    if hasattr(body, "read"):
        body = body.read()
    elif hasattr(body, "__next__"):
        body = b"".join(to_bytes(piece) if isinstance(piece, str) else piece for piece in body)
    return bytes(body) if isinstance(body, bytearray) else body_bytes(LooseJson(body))


def same_body(stored: Any, actual: Any) -> bool:
    """Whether two requests' bodies are equal by value, secrets aside."""
    return matches_ignoring_secrets(
        body_key(_unpacked(stored), Ignore()), body_key(_unpacked(actual), Ignore())
    )


def _unpacked(request: Any) -> bytes:
    body = body_of(request)
    coding = str(request.headers.get("content-encoding", ""))
    with suppress(FieldtapeError):
        return codings.unpacked(body, coding, _MAX_DECOMPRESSED) or body
    return body


def _with_secrets_filled(stored: Any, actual: Any) -> Any:
    headers = {name: value for name, value in stored.headers.items() if _SECRET in str(value)}
    in_uri, in_body = _SECRET in unquote(stored.uri), _SECRET.encode() in body_of(stored)
    if getattr(stored, IS_FIELDTAPE, False):
        in_uri |= stored.uri != actual.uri and stored.uri == normalise_url(actual.uri)
        in_body |= type(actual.body) is not type(stored.body) or "content-encoding" in actual.headers
    if not (headers or in_uri or in_body):
        return stored
    stored = copy.deepcopy(stored)
    if in_uri and matches_ignoring_secrets(
        _uri_key(normalise_url(stored.uri)), _uri_key(normalise_url(actual.uri))
    ):
        stored.uri = actual.uri
    if in_body and same_body(stored, actual):
        stored.body = body_of(actual) if isinstance(actual.body, Iterator) else actual.body
    for name in headers.keys() & actual.headers.keys():
        stored.headers[name] = actual.headers[name]
    return stored


def _uri_key(uri: str) -> bytes:
    parts = urlsplit(uri)
    query = map("=".join, sorted(parse_qsl(parts.query)))
    return to_bytes("\0".join([parts.scheme, parts.netloc, unquote(parts.path), *query]))
