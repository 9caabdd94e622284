"""Read go-vcr's versions 1 and 2, which are like vcrpy's, with `url` for `uri` and `code` for the status."""

from collections.abc import Iterator

from ..protocols.loose_json import LooseJson
from .exchange import Exchange, body_bytes

NAME = "go-vcr"


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    first = document["interactions"].first
    return bool(first["request"]["url"] and first["response"]["code"])


def read(document: LooseJson) -> Iterator[Exchange]:
    """Yield the document's HTTP exchanges."""
    for entry in document["interactions"]:
        request, response = entry["request"], entry["response"]
        yield Exchange(
            request["method"],
            request["url"].text,
            request["headers"],
            body_bytes(request["body"]),
            response["code"],
            response["status"].text.partition(" ")[2],
            response["headers"],
            body_bytes(response["body"]),
        )
