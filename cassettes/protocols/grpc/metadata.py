"""Store metadata as header lines. A binary value is stored like a message, unless it is a plain word."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from ..._base.text import to_bytes, to_text
from ..http.headers import Headers, to_header_block
from . import reading, writing
from .fields import Fields

Metadata = Iterable[tuple[str, str | bytes]]
_TYPES = {"grpc-status-details-bin": "google.rpc.Status"}
_WORD = re.compile(rb"[\w+/][!-~]*")


def to_block(metadata: Metadata | None, fields: Fields) -> str | None:
    """Return metadata as it is stored, and add to `fields`."""
    lines: list[tuple[bytes, bytes]] = []
    for key, value in metadata or ():
        name, data = (each if isinstance(each, bytes) else to_bytes(str(each)) for each in (key, value))
        if name.endswith(b"-bin") and not _WORD.fullmatch(data):
            descriptor = reading.find_type(_TYPES.get(to_text(name), ""))
            # Header lines are ASCII.
            data = _ascii(reading.to_line(data, descriptor, fields).rstrip())
        lines.append((name, data))
    return to_header_block(lines) or None


def from_block(block: str | None, fields: Fields) -> list[tuple[str, str | bytes]]:
    """Return stored metadata as grpcio gives it."""
    return [
        (name, _binary(name, to_bytes(value), fields) if name.endswith("-bin") else value)
        for name, value in Headers.parse(block)
    ]


def _ascii(line: bytes) -> bytes:
    return json.dumps(json.loads(line)).encode()


def _binary(name: str, data: bytes, fields: Fields) -> bytes:
    if data.startswith((b"{", b'"')):
        with suppress(*writing.UNFIT):  # It may be the stand-in for a secret.
            return writing.from_line(data, _TYPES.get(name), fields)
    return data
