"""vcrpy, from before 1.0 to today, as YAML or JSON, and pydantic-ai's layout of it."""

from collections.abc import Iterator

from ..protocols.models.loose import Loose
from .exchange import Exchange, data_of, json_of, wrapped_body

NAME = "vcrpy"


def _entries(document: Loose) -> Loose:
    return document if isinstance(document.value, list) else document["interactions"]


def recognises(document: Loose) -> bool:
    """Whether a document has this structure. An empty one counts as vcrpy's."""
    first = next(iter(_entries(document)), None)
    if first is None:
        return document["interactions"].value == [] and bool(document["version"])
    return bool(_url(first["request"]) and first["response"])


def read(document: Loose) -> Iterator[Exchange]:
    """Its exchanges."""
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


def _url(request: Loose) -> str:
    if not request["host"] or not request["protocol"]:
        return request["uri"].text
    return f"{request['protocol'].text}://{request['host'].text}:{request['port'].json}{request['path'].text}"


def _unwrapped(headers: Loose) -> Loose:
    """Before 1.0 they were a pickled frozenset."""
    items = list(headers)
    return (
        items[0]
        if len(items) == 1 and all(isinstance(each.value, list) for each in items[0]) and list(items[0])
        else headers
    )


def _body(message: Loose) -> bytes:
    body = message["body"]
    if message["parsed_body"].value is not None:
        return json_of(message["parsed_body"])
    if body["string"].value is not None or body["base64_string"] or body.value == {"string": None}:
        return wrapped_body(body)
    return data_of(body or message["content"])
