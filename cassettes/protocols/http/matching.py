"""Normalise an HTTP request for matching.

A body's format is detected from its bytes, never from Content-Type, which each client guesses differently.
"""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from ..._base.placeholder_syntax import EITHER
from ..._base.text import to_bytes, to_text
from ...settings.ignore import Ignore
from .. import containers, jsonrpc

#: The prefixes of a form's key, of a multipart body's key, and of each part in that.
FORM, MULTIPART, PART = b"\0form", b"\0multipart", b"\n\0part "

_URL = re.compile(r"(?:(\w+)://)?([^/?#]*)([^?#]*)\??([^#]*)")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
# Headers that say what is asked for: one URL and body can be a read or a delete, or any part of a file.
OPERATION_HEADERS = ("x-amz-target", "soapaction", "x-http-method-override", "range")
_MATCHED_HEADER = re.compile(rf"(?im)^({'|'.join(OPERATION_HEADERS)}): (.*)")
_FORM = re.compile(rb"[^\s=&]++=[^\s&]*+(?:&[^\s&]*+)*+")
_BOUNDARY = re.compile(rb"(--[ -~]{1,70})\r\n(?i:content-)")
#: A placeholder that stands where a number stood, so that the stored body is no JSON.
_SECRET_NUMBER = re.compile(rb'("\s*:\s*)(%s)(?=\s*[,}])' % EITHER.encode())
_PART_NAMES = re.compile(rb"""(?i)[; ](name|filename)=(?:"((?:[^"\\]|\\.)*)"|([^;\r\n]*))""")
_PART_TYPE = re.compile(rb"(?im)^content-type: *([^;\s]+)")


class Part(NamedTuple):
    """One part of a multipart body."""

    name: bytes
    file_name: bytes
    media_type: bytes
    content: bytes


def _number(text: str) -> float | str:
    value = float(text)
    if len(text) > 17 and Decimal(repr(value)) != Decimal(text):  # more digits than a float can tell apart
        return f"\0{text}"
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


_parse = json.JSONDecoder(parse_float=_number).decode
_dump = json.JSONEncoder(ensure_ascii=False, sort_keys=True, check_circular=False).encode


@lru_cache(maxsize=1024)
def split_url(url: str) -> tuple[str, str, str, str]:
    """Return a URL's scheme, server, path and query, without a user or a default port."""
    found = _URL.match(url)
    assert found  # every part is optional
    scheme, server, path, query = found.groups("")
    server = server.rpartition("@")[2].lower().removesuffix(_DEFAULT_PORTS.get(scheme.lower(), ""))
    return scheme.lower(), server, path or "/", query


def normalise_url(url: str) -> str:
    """Return a URL as it is stored, which is the same for every client."""
    scheme, server, path, query = split_url(url)
    return f"{scheme}://{server}{path}?{query}" if query else f"{scheme}://{server}{path}"


def origin_of(url: str) -> str:
    """Return a URL's scheme and server."""
    return "://".join(split_url(url)[:2])


@lru_cache(maxsize=256)
def host_of(server: str) -> str:
    """Return a server's name or address, without its port."""
    return re.sub(r":\d*$", "", server).strip("[]")


@lru_cache(maxsize=256)
def url_key(method: str, url: str, headers: str, ignore: Ignore) -> tuple[str, ...]:
    """Return the server, method, scheme and path, then the sorted query and the headers that must match."""
    scheme, server, path, query = split_url(ignore.cut(url))
    if ignore.port:
        server = host_of(server)
    if "%" in path:  # clients escape different characters, but an escaped slash is not a slash
        path = "%2F".join(unquote(part, errors="surrogateescape") for part in re.split("%2[Ff]", path))
    pairs = [f"query {name}={value}" for name, value in sorted(_pairs(query, ignore))] if query else []
    for name, value in sorted((name.lower(), value) for name, value in _MATCHED_HEADER.findall(headers)):
        if not ignore.has_header(name):
            pairs.append(f"header {name}={value}")
    return (server, method, scheme, path, *pairs)


def body_key(body: bytes, ignore: Ignore) -> bytes:
    """Normalise a body: JSON by value, a form in any order, multipart without its boundary, unpacked."""
    if not body:
        return body
    body = containers.by_content(body)
    if body[:64].lstrip().startswith((b"{", b"[")):
        try:
            value = _parse(body.decode())
            if b'"jsonrpc"' in body:
                value = _without_rpc_ids(value, ignore)
            return (ignore.json(value) if ignore else _dump(value)).encode("utf-8", "surrogatepass")
        except (ValueError, ArithmeticError, RecursionError):
            quoted, numbers = _SECRET_NUMBER.subn(rb'\1"\\u0000\2"', body)
            if numbers:
                return re.sub(rb'"\\u0000(%s)"' % EITHER.encode(), rb"\1", body_key(quoted, ignore))
            return ignore.data(body)
    if is_multipart(body):
        return MULTIPART + b"".join(_part_key(part, ignore) for part in parts(body, ignore))
    if _FORM.fullmatch(body):
        fields = values_by_name(sorted(form_pairs(body, ignore)))
        form = {name: values[0] if len(values) == 1 else values for name, values in fields.items()}
        return FORM + to_bytes(_dump(form))
    return ignore.data(body)


def _without_rpc_ids(value: Any, ignore: Ignore) -> Any:
    """Normalise a JSON-RPC message, or a batch in any order. Leave other JSON as it is."""
    if value.__class__ is list and jsonrpc.are_messages(value):
        return sorted(map(jsonrpc.without_ids, value), key=ignore.json)
    return jsonrpc.without_ids(value) if jsonrpc.are_messages([value]) else value


def query_pairs(url: str, ignore: Ignore) -> list[tuple[str, str]]:
    """Return the names and values of a URL's query that are not ignored, in order."""
    return _pairs(split_url(ignore.cut(url))[3], ignore)


def form_pairs(body: bytes, ignore: Ignore) -> list[tuple[str, str]]:
    """Return the names and values of a form that are not ignored, in order."""
    return _pairs(ignore.cut(to_text(body)), ignore)


def is_repeating_form(body: bytes) -> bool:
    """Whether a body is a form that has some key more than once."""
    if body.startswith((b"{", b"[")) or b"&" not in body or not _FORM.fullmatch(body):
        return False
    names = [pair.partition(b"=")[0] for pair in body.split(b"&")]
    return len(set(names)) < len(names)


def values_by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Group the values of a query or a form, keeping their order."""
    values: dict[str, list[str]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return values


def _pairs(query: str, ignore: Ignore) -> list[tuple[str, str]]:
    pairs = parse_qsl(query, keep_blank_values=True, errors="surrogateescape")
    return [(name, ignore.text(value)) for name, value in pairs if not ignore.has_field(name)]


def is_multipart(body: bytes) -> bool:
    """Whether a body starts as a multipart one does."""
    return bool(_BOUNDARY.match(body))


def parts(body: bytes, ignore: Ignore) -> list[Part]:
    """Return the parts of a multipart body that are not ignored, sorted by name."""
    found: list[Part] = []
    boundary = body.partition(b"\r\n")[0]
    for part in (b"\r\n" + body).split(b"\r\n" + boundary)[1:]:
        head, _, content = part.partition(b"\r\n\r\n")
        names = {key.lower(): quoted or bare for key, quoted, bare in _PART_NAMES.findall(head)}
        name, media_type = names.get(b"name", b""), b"".join(_PART_TYPE.findall(head)).lower()
        if not part.startswith(b"--") and not ignore.has_field(to_text(name)):
            found.append(Part(name, names.get(b"filename", b""), media_type, content))
    return sorted(found, key=lambda part: part.name)


def _part_key(part: Part, ignore: Ignore) -> bytes:
    file_name = b"" if "filename" in ignore.names else ignore.data(part.file_name)
    return b"%s%s %s\n%s" % (PART, part.name, file_name, ignore.data(part.content))
