"""Read and write HAR files, including those of browsers, Playwright and Polly.js."""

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
from ..protocols.message_body import text_or_bytes
from .exchange import Exchange, body_bytes, unstreamed_headers, valid_unicode
from .har_files import HarFiles

NAME, HOLDS = "har", "http"
_HEX = re.compile(r"(?:[0-9a-f]{2})*")
_TEXT_TYPE = re.compile(r"text|json|xml|script|form")


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    entries = document["log"]["entries"]
    return isinstance(entries.value, list) and all(entry["request"] for entry in entries)


def read(document: LooseJson, files: HarFiles) -> Iterator[Exchange]:
    """Yield the document's HTTP exchanges, skipping the data: URLs and WebSockets that a browser lists."""
    creator = document["log"]["creator"]
    polly = creator["version"].json if creator["name"].text.startswith("Polly") else None
    for entry in document["log"]["entries"]:
        request, response = entry["request"], entry["response"]
        url = request["url"].text or "http://unknown.invalid/"
        if url.startswith("http"):
            yield Exchange(
                request["method"],
                url,
                request["headers"],
                _attached(request["postData"], files) or _sent(request["postData"]),
                response["status"],
                response["statusText"].text,
                response["headers"],
                _attached(response["content"], files) or _body(response, polly),
                entry["startedDateTime"].text,
                _lacks_body(request, response),
            )


def _lacks_body(request: LooseJson, response: LooseJson) -> bool:
    """Whether a success had a body that the HAR leaves out, as one that was saved without content does."""
    content = response["content"]
    if content["text"] or content["_file"] or request["method"].text.upper() == "HEAD":
        return False
    lengths = [each["value"] for each in response["headers"] if each["name"].text.lower() == "content-length"]
    length = (
        content["size"].json if content["size"].json.isdigit() else "".join(each.json for each in lengths)
    )
    return response["status"].json in ("200", "201", "202", "203", "206") and bool(length.strip("0"))


def _attached(content: LooseJson, files: HarFiles) -> bytes:
    return files.read(content["_file"].json) if content["_file"] and not content["text"] else b""


def _sent(posted: LooseJson) -> bytes:
    if posted["_encoding"].text == "base64":
        return base64.b64decode(posted["text"].text)
    fields = [(field["name"].text, field["value"].text) for field in posted["params"]]
    return body_bytes(posted["text"]) or urlencode(fields).encode()


def _body(response: LooseJson, polly: str | None) -> bytes:
    """Decode a body. Polly, whose version this is, lists compressed chunks, and before 6 used hex."""
    content = response["content"]
    text, is_base64 = content["text"].text, (content["encoding"] or content["_encoding"]).text == "base64"
    compressed = any(header["name"].text.lower() == "content-encoding" for header in response["headers"])
    listed = LooseJson(framing.json_value(text) if polly is not None and text.startswith('["') else None)
    chunks = [chunk.text for chunk in listed] if compressed or is_base64 or content["_isBinary"] else []
    if is_base64:
        return b"".join(map(base64.b64decode, chunks or [text]))
    is_binary = chunks or content["_isBinary"] or not _TEXT_TYPE.search(content["mimeType"].json or "text")
    joined = "".join(chunks) or text
    if polly is not None and re.match(r"[0-5]\.|\Z", polly) and is_binary and _HEX.fullmatch(joined):
        return bytes.fromhex(joined)
    return body_bytes(content["text"])


def _entry_of(interaction: HttpInteraction) -> dict[str, Any]:
    def pairs(given: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
        return [{"name": name, "value": valid_unicode(value)} for name, value in given]

    def content(data: bytes, headers: Headers, encoding_key: str) -> dict[str, Any]:
        stored = {"text": text_or_bytes(data)}
        if isinstance(stored["text"], bytes):
            stored = {"text": base64.b64encode(data).decode(), encoding_key: "base64"}
        return {"mimeType": headers.get("content-type", ""), **stored}

    url, sent, body = valid_unicode(interaction.url or ""), interaction.sent, interaction.body
    sent_headers, headers = Headers.parse(interaction.request.headers), unstreamed_headers(interaction)
    version = interaction.outcome.version or "HTTP/1.1"
    common: dict[str, Any] = {"httpVersion": version, "cookies": [], "headersSize": -1}
    wait = round(1000 * next((event.at for event in interaction.events if event.channel == "head"), 0))
    total = round(1000 * max((event.at for event in interaction.events), default=0))
    request = {
        "method": interaction.method,
        "url": url,
        "headers": pairs(sent_headers),
        "bodySize": len(sent),
    }
    request["queryString"] = pairs(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    response = {
        "status": interaction.status,
        "statusText": valid_unicode(interaction.outcome.reason or ""),
        "headers": pairs(headers),
        "content": {"size": len(body), **content(body, headers, "encoding")},
        "redirectURL": headers.get("location", ""),
        "bodySize": len(body),
    }
    posted = {"postData": content(sent, sent_headers, "_encoding")} if sent else {}
    return {
        "startedDateTime": stamp(interaction.captured_at),
        "time": total,
        "request": common | request | posted,
        "response": common | response,
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": total - wait},
    }


def write(interactions: Sequence[HttpInteraction]) -> str:
    """Return a HAR log of version 1.2."""
    from importlib.metadata import version

    creator = {"name": "fieldtape", "version": version("fieldtape")}
    log = {"version": "1.2", "creator": creator, "entries": [*map(_entry_of, interactions)]}
    return json.dumps({"log": log}, indent=2) + "\n"
