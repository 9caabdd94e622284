"""Read and write vcrpy's cassettes: every version, as YAML or JSON, and pydantic-ai's variant."""

from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from .._base.quantities import stamp
from ..model import UNDATED, HttpInteraction
from ..protocols.http.headers import Headers
from ..protocols.loose_json import LooseJson
from ..protocols.message_body import text_or_bytes
from .exchange import Exchange, body_bytes, json_of, unstreamed_headers, valid_unicode, wrapped_body

NAME, HOLDS = "vcrpy", "http"


def _entries(document: LooseJson) -> LooseJson:
    return document if isinstance(document.value, list) else document["interactions"]


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure. An empty one counts as vcrpy's."""
    first = next(iter(_entries(document)), None)
    if first is None:
        return document["interactions"].value == [] and bool(document["version"])
    return bool(_url(first["request"]) and first["response"])


def read(document: LooseJson) -> Iterator[Exchange]:
    """Yield the document's HTTP exchanges."""
    for entry in _entries(document):
        request, response = entry["request"], entry["response"]
        yield Exchange(
            request["method"],
            _url(request),
            _unwrapped(request["headers"]),
            _body(request),
            response["status"]["code"] or response["status_code"],
            response["status"]["message"].text,
            response["headers"],
            _body(response),
            (entry["recorded_at"] or document["recorded_at"]).text,
        )


def _url(request: LooseJson) -> str:
    if not request["host"] or not request["protocol"]:
        return request["uri"].text
    return f"{request['protocol'].text}://{request['host'].text}:{request['port'].json}{request['path'].text}"


def _unwrapped(headers: LooseJson) -> LooseJson:
    """Unwrap the headers of vcrpy before 1.0, which were a pickled frozenset of pairs."""
    pairs = list(headers.first)
    is_wrapped = len(list(headers)) == 1 and pairs and all(isinstance(pair.value, list) for pair in pairs)
    return headers.first if is_wrapped else headers


def _body(message: LooseJson) -> bytes:
    body = message["body"]
    if message["parsed_body"].value is not None:
        return json_of(message["parsed_body"])
    if body["string"].value is not None or body["base64_string"] or body.value == {"string": None}:
        return wrapped_body(body)
    return body_bytes(body or message["content"])


def entry_of(interaction: HttpInteraction) -> dict[str, Any]:
    """Return an exchange as vcrpy stores one."""

    def grouped(headers: Headers) -> dict[str, list[str]]:
        return {name: [valid_unicode(value) for key, value in headers if key == name] for name, _ in headers}

    request = {
        "method": interaction.method,
        "uri": valid_unicode(interaction.url or ""),
        "headers": grouped(Headers.parse(interaction.request.headers)),
        "body": text_or_bytes(interaction.sent) or None,
    }
    response = {
        "status": {"code": interaction.status, "message": valid_unicode(interaction.outcome.reason or "")},
        "headers": grouped(unstreamed_headers(interaction)),
        "body": {"string": text_or_bytes(interaction.body)},
    }
    date = {} if interaction.captured_at == UNDATED else {"recorded_at": stamp(interaction.captured_at)}
    return {"request": request, "response": response, **date}


def write(interactions: Sequence[HttpInteraction]) -> str:
    """Return a cassette that vcrpy plays."""
    return yaml.safe_dump({"interactions": [*map(entry_of, interactions)], "version": 1})
