"""HAR, from browsers and from Polly.js."""

import base64
import re
from collections.abc import Iterator
from urllib.parse import urlencode

from ..protocols import framing
from ..protocols.models.loose import Loose
from .exchange import Exchange, data_of

NAME = "har"
_HEX = re.compile(r"(?:[0-9a-f]{2})*")
_TEXT_TYPE = re.compile(r"text|json|xml|script|form")


def recognises(document: Loose) -> bool:
    """Whether a document has this structure."""
    entries = document["log"]["entries"]
    return isinstance(entries.value, list) and all(entry["request"] for entry in entries)


def read(document: Loose) -> Iterator[Exchange]:
    """Its HTTP exchanges. A browser also lists data: URLs and WebSockets, which are none."""
    by_polly = document["log"]["creator"]["name"].text.startswith("Polly")
    for entry in document["log"]["entries"]:
        request, response = entry["request"], entry["response"]
        url = request["url"].text or "http://unknown.invalid/"
        if url.startswith("http"):
            yield Exchange(
                request["method"],
                url,
                request["headers"],
                _sent(request["postData"]),
                response["status"],
                response["statusText"].text,
                response["headers"],
                _body(response, by_polly),
                entry["startedDateTime"].text,
            )


def _sent(posted: Loose) -> bytes:
    if posted["_encoding"].text == "base64":
        return base64.b64decode(posted["text"].text)
    fields = [(field["name"].text, field["value"].text) for field in posted["params"]]
    return data_of(posted["text"]) or urlencode(fields).encode()


def _body(response: Loose, by_polly: bool) -> bytes:
    """Polly stores a compressed body as a list of chunks, and once wrote binary as hex without saying so."""
    content = response["content"]
    text, is_base64 = content["text"].text, (content["encoding"] or content["_encoding"]).text == "base64"
    compressed = any(header["name"].text.lower() == "content-encoding" for header in response["headers"])
    listed = Loose(framing.json_value(text) if by_polly and text.startswith('["') else None)
    chunks = [chunk.text for chunk in listed] if compressed or is_base64 or content["_isBinary"] else []
    if is_base64:
        return b"".join(map(base64.b64decode, chunks or [text]))
    is_binary = chunks or content["_isBinary"] or not _TEXT_TYPE.search(content["mimeType"].json or "text")
    joined = "".join(chunks) or text
    return (
        bytes.fromhex(joined)
        if by_polly and is_binary and _HEX.fullmatch(joined)
        else data_of(content["text"])
    )
