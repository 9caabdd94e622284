"""HAR, from browsers and from Polly.js."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from .._base.quantities import stamp
from ..model import HttpInteraction
from ..protocols import framing
from ..protocols.http.headers import Headers
from ..protocols.loose_json import LooseJson
from .exchange import Exchange, data_of
from .flattening import plain, text_or_bytes, whole_headers

NAME, HOLDS = "har", "http"
_HEX = re.compile(r"(?:[0-9a-f]{2})*")
_TEXT_TYPE = re.compile(r"text|json|xml|script|form")


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    entries = document["log"]["entries"]
    return isinstance(entries.value, list) and all(entry["request"] for entry in entries)


def read(document: LooseJson) -> Iterator[Exchange]:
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


def _sent(posted: LooseJson) -> bytes:
    if posted["_encoding"].text == "base64":
        return base64.b64decode(posted["text"].text)
    fields = [(field["name"].text, field["value"].text) for field in posted["params"]]
    return data_of(posted["text"]) or urlencode(fields).encode()


def _body(response: LooseJson, by_polly: bool) -> bytes:
    """Polly stores a compressed body as a list of chunks, and once wrote binary as hex without saying so."""
    content = response["content"]
    text, is_base64 = content["text"].text, (content["encoding"] or content["_encoding"]).text == "base64"
    compressed = any(header["name"].text.lower() == "content-encoding" for header in response["headers"])
    listed = LooseJson(framing.json_value(text) if by_polly and text.startswith('["') else None)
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


def _entry_of(interaction: HttpInteraction) -> dict[str, Any]:
    def pairs(given: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
        return [{"name": name, "value": plain(value)} for name, value in given]

    def content(data: bytes, headers: Headers, encoding_key: str) -> dict[str, Any]:
        text = text_or_bytes(data)
        stored = (
            {"text": text}
            if isinstance(text, str)
            else {"text": base64.b64encode(data).decode(), encoding_key: "base64"}
        )
        return {"mimeType": headers.get("content-type", ""), **stored}

    url, sent, body = plain(interaction.url or ""), interaction.sent, interaction.body
    asked, answered = Headers.parse(interaction.request.headers), whole_headers(interaction)
    common: dict[str, Any] = {
        "httpVersion": (interaction.outcome.version or "HTTP/1.1"),
        "cookies": [],
        "headersSize": -1,
    }
    wait = round(1000 * next((event.at for event in interaction.events if event.channel == "head"), 0))
    total = round(1000 * max((event.at for event in interaction.events), default=0))
    request = {"method": interaction.method, "url": url, "headers": pairs(asked), "bodySize": len(sent)}
    request["queryString"] = pairs(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    response = {
        "status": interaction.status,
        "statusText": plain(interaction.outcome.reason or ""),
        "headers": pairs(answered),
        "content": {"size": len(body), **content(body, answered, "encoding")},
        "redirectURL": answered.get("location", ""),
        "bodySize": len(body),
    }
    return {
        "startedDateTime": stamp(interaction.captured_at),
        "time": total,
        "request": common | request | ({"postData": content(sent, asked, "_encoding")} if sent else {}),
        "response": common | response,
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": total - wait},
    }


def write(interactions: Sequence[HttpInteraction]) -> str:
    """A log of version 1.2."""
    from importlib.metadata import version

    creator = {"name": "fieldtape", "version": version("fieldtape")}
    log = {"version": "1.2", "creator": creator, "entries": [*map(_entry_of, interactions)]}
    return json.dumps({"log": log}, indent=2) + "\n"
