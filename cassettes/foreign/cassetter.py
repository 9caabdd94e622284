"""Read cassetter's files, which have vcrpy's keys, a number for the status and a `type` in each body."""

from collections.abc import Iterator

from ..protocols.loose_json import LooseJson
from .exchange import Exchange, body_bytes, json_of

NAME = "cassetter"


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    first = document["interactions"].first
    return bool(first["request"]["uri"]) and isinstance(first["response"]["status"].value, int)


def read(document: LooseJson) -> Iterator[Exchange]:
    """Yield the document's HTTP exchanges."""
    for entry in document["interactions"]:
        request, response = entry["request"], entry["response"]
        yield Exchange(
            request["method"],
            request["uri"].text,
            request["headers"],
            _body(request["body"]),
            response["status"],
            "",
            response["headers"],
            _body(response["body"]),
            entry["recorded_at"].text,
        )


def _body(body: LooseJson) -> bytes:
    kind, content = body["type"].text, body["content"]
    if kind == "binary":
        return bytes.fromhex(content.json)
    return json_of(content) if kind == "json" else body_bytes(content)
