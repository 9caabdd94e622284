"""Adapt vcrpy's matchers to fieldtape cassettes, whose requests are redacted, normalized and decoded."""

import copy
import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.foreign.exchange import body_bytes
from ....cassettes.kinds import http_details
from ....cassettes.model import Interaction
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.matching import body_key, normalise_url
from ....cassettes.protocols.loose_json import LooseJson
from ....cassettes.settings.ignore import Ignore
from ...matching.sent_secrets import SentSecrets
from ...matching.templates import Template, matches_ignoring_secrets, secret_wildcards

#: The attribute of a request from a fieldtape cassette, which returns its interaction.
#: It is a function, since vcrpy makes deep copies of requests.
RECORDING = "_fieldtape_recording"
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
    if hasattr(stored, RECORDING):
        in_uri |= stored.uri != actual.uri and stored.uri == normalise_url(actual.uri)
        in_body |= type(actual.body) is not type(stored.body) or "content-encoding" in actual.headers
    if not (headers or in_uri or in_body):
        return stored
    recording = getattr(stored, RECORDING, None)
    if recording:  # A wrong password keeps the placeholder, so a matcher that looks there refuses it.
        is_wrong = functools.partial(SentSecrets().is_another_password, recording())
        uri, body, in_headers = (
            any(is_wrong(*pair) for pair in pairs or ()) for pairs in _sent_secrets(stored, actual)
        )
        in_uri, in_body, headers = in_uri and not uri, in_body and not body, {} if in_headers else headers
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


def _sent_secrets(stored: Any, actual: Any) -> list[Sequence[tuple[bytes, bytes]] | None]:
    """Pair the placeholders of a URL, a body and the headers with what was sent. None is no match."""
    uris = [_uri_key(normalise_url(each.uri)) for each in (stored, actual)]
    bodies = [body_key(_unpacked(each), Ignore()) for each in (stored, actual)]
    blocks = [
        "\n".join(f"{name}: {value}" for name, value in each.headers.items()) for each in (stored, actual)
    ]
    pairs = (Template(old, secret_wildcards(old)).match(new) for old, new in (uris, bodies))
    return [
        *(None if each is None else list(each.items()) for each in pairs),
        http_details.credentials(blocks[0], blocks[1], stored.method),
    ]


def secret_pairs(stored: Any, actual: Any) -> list[tuple[Interaction, bytes, bytes]]:
    """Return a recording with each placeholder and what was sent for it, if the rest of the call agrees."""
    recording = getattr(stored, RECORDING, None)
    if not recording or not recording().secrets or None in (parts := _sent_secrets(stored, actual)):
        return []
    return [(recording(), *pair) for part in parts for pair in part or ()]


def has_another_password(stored: Any, actual: Any) -> bool:
    """Whether a call is a recording's, but for its password."""
    return any(SentSecrets().is_another_password(*pair) for pair in secret_pairs(stored, actual))


def choose_by_secrets(cassette: Any) -> None:
    """Have a vcrpy cassette offer equal requests' answers by how well their secrets agree with a call's."""
    find, secrets = cassette._responses, SentSecrets()

    def responses(request: Any) -> Iterator[tuple[int, Any]]:
        found: list[tuple[int, Any]] = list(find(request))
        sent = {
            at: secret_pairs(cassette.data[index][0], cassette.filter_request(request))
            for at, (index, _) in enumerate(found if len(found) > 1 else ())
        }
        costs = {at: sum(secrets.cost(*pair) for pair in pairs) for at, pairs in sent.items() if pairs}
        ranked = iter(sorted(costs, key=costs.__getitem__))
        order = [next(ranked) if at in costs else at for at in range(len(found))]
        if 0 in costs.values():  # The call has one recording's password, so it has not another's.
            order = [
                at
                for at in order
                if not any(secrets.is_another_password(*pair, is_known=True) for pair in sent[at])
            ]
        return (found[at] for at in order)

    if any(hasattr(stored, RECORDING) for stored, _ in cassette.data):
        cassette._responses = responses


def _uri_key(uri: str) -> bytes:
    parts = urlsplit(uri)
    query = map("=".join, sorted(parse_qsl(parts.query)))
    return to_bytes("\0".join([parts.scheme, parts.netloc, unquote(parts.path), *query]))
