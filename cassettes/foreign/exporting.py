"""Our cassettes in other tools' formats, and what those cannot hold."""

import base64
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import yaml

from ..headers import Headers
from ..model import UNDATED, Cassette, Interaction
from ..quantities import count, stamp
from ..text import to_bytes
from . import asciicast


def export(cassette: Cassette, form: str) -> tuple[str, list[str]]:
    """The file's text, and a sentence for each thing that it leaves out."""
    holds, write = FORMATS[form]
    of_kind = [each for each in cassette.interactions if each.kind == holds]
    kept = [each for each in of_kind if each.argv or (each.status and "error" not in each.outcome)]
    return write(kept), list(_losses(cassette, kept, form))


def _losses(cassette: Cassette, kept: Sequence[Interaction], form: str) -> Iterator[str]:
    holds = FORMATS[form].holds
    others = Counter(each.kind for each in cassette.interactions if each.kind != holds)
    for kind, number in others.items():
        yield f"{form} holds only {PLURALS[holds]}, so it cannot hold {count(number, f'{kind} call')}"
    if failures := len(cassette.interactions) - others.total() - len(kept):
        yield f"{form} cannot hold network failures, so it leaves out {count(failures, 'request')}"
    if any(sum(event.channel == "body" for event in each.events) > 1 for each in kept):
        yield f"{form} cannot hold a stream's chunks and their times"
    if holds == "http" and any(
        placeholder.startswith("secret:") for each in kept for placeholder in each.redacted
    ):
        yield "secrets stay placeholders, which other tools take literally when they match"
    if form == "har" and any(each.captured_at == UNDATED for each in kept):
        yield "har needs a date for each request, so an undated one says 1970-01-01"
    if cassette.date_source == "git":
        yield f"{form} cannot say that the date is only that of a commit"
    if cassette.seal:
        yield f"{form} cannot hold the seal, the sources or the recipe"


def _whole_headers(interaction: Interaction) -> Headers:
    """The headers of a response whose body comes in one piece."""
    headers = interaction.headers.without("transfer-encoding")
    is_cut = interaction.outcome.get("closed_early")
    return Headers(
        (name, _plain(value)) for name, value in (headers.without("content-length") if is_cut else headers)
    )


def _plain(text: str) -> str:
    return to_bytes(text).decode(errors="replace")


def _text_or_bytes(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def vcrpy_entry(interaction: Interaction) -> dict[str, Any]:
    """An exchange as vcrpy stores one."""

    def grouped(headers: Headers) -> dict[str, list[str]]:
        return {name: [_plain(value) for each, value in headers if each == name] for name, _ in headers}

    request = {
        "method": interaction.method,
        "uri": _plain(interaction.url or ""),
        "headers": grouped(Headers.parse(interaction.request.get("headers", ""))),
        "body": _text_or_bytes(interaction.sent) or None,
    }
    response = {
        "status": {"code": interaction.status, "message": _plain(interaction.outcome.get("reason", ""))},
        "headers": grouped(_whole_headers(interaction)),
        "body": {"string": _text_or_bytes(interaction.body)},
    }
    date = {} if interaction.captured_at == UNDATED else {"recorded_at": stamp(interaction.captured_at)}
    return {"request": request, "response": response, **date}


def _vcrpy(interactions: Sequence[Interaction]) -> str:
    return yaml.safe_dump({"interactions": [*map(vcrpy_entry, interactions)], "version": 1})


def _har_entry(interaction: Interaction) -> dict[str, Any]:
    def pairs(given: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
        return [{"name": name, "value": _plain(value)} for name, value in given]

    def content(data: bytes, headers: Headers, encoding_key: str) -> dict[str, Any]:
        text = _text_or_bytes(data)
        stored = (
            {"text": text}
            if isinstance(text, str)
            else {"text": base64.b64encode(data).decode(), encoding_key: "base64"}
        )
        return {"mimeType": headers.get("content-type", ""), **stored}

    url, sent, body = _plain(interaction.url or ""), interaction.sent, interaction.body
    asked, answered = Headers.parse(interaction.request.get("headers", "")), _whole_headers(interaction)
    common: dict[str, Any] = {
        "httpVersion": interaction.outcome.get("version", "HTTP/1.1"),
        "cookies": [],
        "headersSize": -1,
    }
    wait = round(1000 * next((event.at for event in interaction.events if event.channel == "head"), 0))
    total = round(1000 * max((event.at for event in interaction.events), default=0))
    request = {"method": interaction.method, "url": url, "headers": pairs(asked), "bodySize": len(sent)}
    request["queryString"] = pairs(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    response = {
        "status": interaction.status,
        "statusText": _plain(interaction.outcome.get("reason", "")),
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


def _har(interactions: Sequence[Interaction]) -> str:
    creator = {"name": "fieldtape", "version": version("fieldtape")}
    return (
        json.dumps(
            {"log": {"version": "1.2", "creator": creator, "entries": [*map(_har_entry, interactions)]}},
            indent=2,
        )
        + "\n"
    )


class Format(NamedTuple):
    """The kind of call that a format holds, and what writes it."""

    holds: str
    write: Callable[[list[Interaction]], str]


PLURALS = {"http": "HTTP", "process": "processes"}
FORMATS = {
    "vcrpy": Format("http", _vcrpy),
    "har": Format("http", _har),
    "asciicast": Format("process", asciicast.write),
}
