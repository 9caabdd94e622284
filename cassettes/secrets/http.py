"""Credentials in HTTP headers and fields, where a name is enough to tell."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from .found import SecretSpan, compiled
from .judging import is_always_a_credential, looks_random, names_credential

_LINE = rb"(?m)^([^:\s]+): *(\S.*)"
_SECRET_HEADER = re.compile(
    r"(?s)(?!access-control-).*(?:authorization|authentication|(?:^|-)(?:auth|jwt|signature(?:-(?!time)\w+)?"
    r"|hmac.*|credentials?"
    r"|session(?:-?id)?|csrf|xsrf)|(?<!idempotency)(?<!cache)(?<!public)(?<!websocket)(?<!surrogate)-key)"
)
_SCHEME = rb"(?:[A-Za-z][\w-]* +(?=\S))?"
_COOKIE = rb"""(?:^|;) *([^\s=;]+)=(?:"((?:[^"\\]|\\.)+)"|([^\s;"](?: *+[^; ])*+)) *(?=;|\Z)"""
_TELLING_NAME = re.compile(r"(?i)sess|sid\b|auth|token|jwt|csrf|xsrf|api|secret|pass")
_FORM = rb"(?:\A|[?&;#])([\w%.\[\]-]{1,80})=([^&\s#;]++)(?=[&#;]|\s*\Z)"
_JSON = rb'"([\w-]{1,40})": ?(?:"((?:[^"\\]|\\.){1,8192}+)"|(\d{6,}))'
#: In a request these hold a credential too, unless the value is plain.
_SENT_CREDENTIAL = re.compile(
    r"pwd?|pass|auth|jwt|token|secret|(?:j|php)?sess(?:ion)?_?id|code_verifier|(?:client_)?assertion|appid"
    r"|subscription.key|password\d?_?(?:confirm\w*|again|repeat|\d)"
)


def in_headers(block: bytes) -> Iterator[SecretSpan]:
    """The credentials in a block of headers."""
    for line in compiled(_LINE).finditer(block):
        name, (start, end) = line[1].decode(errors="replace").lower(), line.span(2)
        if name in ("cookie", "set-cookie"):
            yield from (found.moved(start) for found in in_cookies(line[2], several=name == "cookie"))
        elif _SECRET_HEADER.fullmatch(name) or names_credential(name):
            scheme = "auth" in name and compiled(_SCHEME).match(line[2])
            yield SecretSpan(start + (scheme.end() if scheme else 0), end, name, not _matters(name, line[2]))


def in_cookies(value: bytes, *, several: bool) -> Iterator[SecretSpan]:
    """The values in a Cookie header, or the one in a Set-Cookie header."""
    for cookie in compiled(_COOKIE).finditer(value):
        if cookie.start() and not several:
            return
        name, group = cookie[1].decode(errors="replace"), cookie.lastindex or 0
        yield SecretSpan(*cookie.span(group), f"cookie.{name}", not _matters(name, cookie[group]))


def _matters(name: str, value: bytes) -> bool:
    """Whether to look for a value elsewhere. `tz=Europe/Oslo` must not take that out of every page."""
    return bool(_TELLING_NAME.search(name) or (len(value) >= 16 and re.search(rb"\d", value)))


def in_fields(data: bytes, *, sent: bool) -> Iterator[SecretSpan]:
    """The credentials in a URL, a form or JSON, whatever their values look like. `sent` means a request."""
    is_json = data[:64].lstrip().startswith((b"{", b"["))
    for field in compiled(_JSON if is_json else _FORM).finditer(data):
        name = re.split(r"\[|%5b|\.", field[1].decode().lower().removesuffix("]").removesuffix("%5d"))[-1]
        value = field[group := field.lastindex or 0]
        sure = names_credential(name) and is_always_a_credential(name)
        if sent:
            oauth = name == "code" and b"authorization_code" in data
            likely = (oauth or _SENT_CREDENTIAL.fullmatch(name)) and looks_random(value, 8)
        else:  # where `"password": "is too short"` is an answer too
            sure, likely = False, names_credential(name) and looks_random(value, 8 if sure else 16)
        if sure or likely:
            yield SecretSpan(*field.span(group), name)


def basic_password(credentials: bytes) -> bytes | None:
    """The password inside Basic credentials, which a server may echo in the clear."""
    with suppress(ValueError):
        return base64.b64decode(credentials, validate=True).partition(b":")[2] or None
    return None
