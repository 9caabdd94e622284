"""Read cassetter's files, which have vcrpy's keys, a number for the status and a type for each body."""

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
            _body(request),
            response["status"],
            "",
            response["headers"],
            _body(response),
            entry["recorded_at"].text,
        ).with_wildcards()


def _body(message: LooseJson) -> bytes:
    """Return a body. In TOML it has flat keys, and JSON is text."""
    kind, content = message["body"]["type"].text, message["body"]["content"]
    if message["body_type"]:
        kind, content = message["body_type"].text.replace("json", "text"), message["body_content"]
    if kind == "binary":
        return bytes.fromhex(content.json)
    return json_of(content) if kind == "json" else body_bytes(content)
