"""Read the cassettes of Ruby's VCR, as YAML or JSON."""

from collections.abc import Iterator

from ..protocols.loose_json import LooseJson
from .exchange import Exchange, wrapped_body

NAME = "ruby-vcr"


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    return isinstance(document["http_interactions"].value, list)


def read(document: LooseJson) -> Iterator[Exchange]:
    """Yield the document's HTTP exchanges."""
    for entry in document["http_interactions"]:
        request, response = entry["request"], entry["response"]
        yield Exchange(
            request["method"],
            request["uri"].text,
            request["headers"],
            wrapped_body(request["body"]),
            response["status"]["code"] or response["status_code"],
            response["status"]["message"].text,
            response["headers"],
            wrapped_body(response["body"]),
            entry["recorded_at"].text,
        ).with_wildcards()
