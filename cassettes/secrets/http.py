"""Credentials in HTTP headers and request fields, where a name is enough to tell."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from .found import Found, compiled
from .judging import is_always_a_credential, names_credential

_LINE = rb"(?m)^([^:\s]+): *(\S.*)"
_SECRET_HEADER = re.compile(
    r"authorization|authentication$|(?:^|-)(?:auth|jwt|signature(?:-\d+)?|credentials?|session(?:-?id)?|csrf|xsrf)$"
    r"|(?<!idempotency)(?<!cache)(?<!public)(?<!websocket)(?<!surrogate)-key$"
)
_SCHEME = rb"(?:[A-Za-z][\w-]* +(?=\S))?"
_COOKIE = rb"""(?:^|;) *([^\s=;]+)="?([^\s;"'\\]+)"""
_FIELDS = (rb"\A([\w-]{1,40})=([^&\s]+)", rb'"([\w-]{1,40})": ?"((?:[^"\\]|\\.){1,4096}+)"')
_SESSION_COOKIE = re.compile(r"(?i)sess|sid\b|auth|token|jwt|csrf|xsrf|login|key|secret")


def in_headers(block: bytes) -> Iterator[Found]:
    """The credentials in a block of headers."""
    for line in compiled(_LINE).finditer(block):
        name, (start, end) = line[1].decode(errors="replace").lower(), line.span(2)
        if name in ("cookie", "set-cookie"):
            yield from (found.moved(start) for found in in_cookies(line[2], several=name == "cookie"))
        elif _SECRET_HEADER.search(name) or names_credential(name):
            scheme = "auth" in name and compiled(_SCHEME).match(line[2])
            yield Found(start + (scheme.end() if scheme else 0), end, name)


def in_cookies(value: bytes, *, several: bool) -> Iterator[Found]:
    """The values in a Cookie header, or the one in a Set-Cookie header."""
    for cookie in compiled(_COOKIE).finditer(value):
        if cookie.start() and not several:
            return
        name = cookie[1].decode(errors="replace")
        # `tz=Europe/Oslo` must not take that text out of every page.
        matters = _SESSION_COOKIE.search(name) or (len(cookie[2]) >= 16 and re.search(rb"\d", cookie[2]))
        yield Found(*cookie.span(2), f"cookie.{name}", only_here=not matters)


def in_fields(body: bytes) -> Iterator[Found]:
    """The credentials in a request's form or JSON, however plain their values."""
    for pattern in _FIELDS:
        for field in compiled(pattern).finditer(body):
            if names_credential(name := field[1].decode()) and is_always_a_credential(name):
                yield Found(*field.span(2), name)


def basic_password(credentials: bytes) -> bytes | None:
    """The password inside Basic credentials, which a server may echo in the clear."""
    with suppress(ValueError):
        return base64.b64decode(credentials, validate=True).partition(b":")[2] or None
    return None
