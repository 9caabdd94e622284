"""Parse the body of an inbound message as its receiver would."""

from typing import Any
from urllib.parse import parse_qsl

from .._base.text import to_text
from . import framing


def parse(body: bytes, form: str | None, content_type: str) -> Any:
    """Return JSON's value, a form's fields, text or bytes. A `form` of "text" or "bytes" skips parsing."""
    if form == "bytes":
        return body
    if form != "text":
        value = framing.json_value(body)
        if value is not None or body.strip() == b"null":
            return value
        if "x-www-form-urlencoded" in content_type.lower():
            return dict(parse_qsl(to_text(body), keep_blank_values=True))
    return text_or_bytes(body)


def text_or_bytes(data: bytes) -> str | bytes:
    """Return the data as text if it is valid UTF-8, and otherwise unchanged."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data
