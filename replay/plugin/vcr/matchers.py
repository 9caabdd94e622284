"""vcrpy's matchers on our cassettes, where secrets are placeholders and requests are tidied and decoded."""

import copy
import functools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.foreign.exchange import data_of
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.matching import body_key, tidy_url
from ....cassettes.protocols.loose_json import LooseJson
from ....cassettes.settings.ignore import Ignore
from ...matching.templates import fits_but_for_secrets

#: The attribute that says whether a request was loaded from a cassette in our format.
OURS = "_fieldtape_ours"
_SECRET = "<secret:"
_LARGEST_UNPACKED = 2**26


def tolerant(matcher: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """A matcher that sees the stored request as this run would have stored it."""

    @functools.wraps(matcher)
    def match(asked: Any, stored: Any) -> Any:
        return matcher(asked, _filled(stored, asked))

    return match


def body_of(request: Any) -> bytes:
    """A vcrpy request's body, whatever its type."""
    body = request.body
    if hasattr(body, "read"):
        body = body.read()
    elif hasattr(body, "__next__"):
        body = b"".join(to_bytes(piece) if isinstance(piece, str) else piece for piece in body)
    return bytes(body) if isinstance(body, bytearray) else data_of(LooseJson(body))


def same_body(stored: Any, asked: Any) -> bool:
    """Whether two requests' bodies are equal by value, secrets aside."""
    return fits_but_for_secrets(*(body_key(_unpacked(each), Ignore()) for each in (stored, asked)))


def _unpacked(request: Any) -> bytes:
    body = body_of(request)
    with suppress(FieldtapeError):
        return (
            codings.unpacked(body, str(request.headers.get("content-encoding", "")), _LARGEST_UNPACKED)
            or body
        )
    return body


def _filled(stored: Any, asked: Any) -> Any:
    headers = {name: value for name, value in stored.headers.items() if _SECRET in str(value)}
    in_uri, in_body = _SECRET in unquote(stored.uri), _SECRET.encode() in body_of(stored)
    if getattr(stored, OURS, False):
        in_uri |= stored.uri != asked.uri and stored.uri == tidy_url(asked.uri)
        in_body |= type(asked.body) is not type(stored.body) or "content-encoding" in asked.headers
    if not (headers or in_uri or in_body):
        return stored
    stored = copy.deepcopy(stored)
    if in_uri and fits_but_for_secrets(_uri_key(tidy_url(stored.uri)), _uri_key(tidy_url(asked.uri))):
        stored.uri = asked.uri
    if in_body and same_body(stored, asked):
        stored.body = body_of(asked) if isinstance(asked.body, Iterator) else asked.body
    for name in headers.keys() & asked.headers.keys():
        stored.headers[name] = asked.headers[name]
    return stored


def _uri_key(uri: str) -> bytes:
    parts = urlsplit(uri)
    return to_bytes(
        "\0".join(
            [parts.scheme, parts.netloc, unquote(parts.path), *map("=".join, sorted(parse_qsl(parts.query)))]
        )
    )
