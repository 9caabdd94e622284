"""Keep a secret's length in data that states lengths, such as protobuf or a frame with a Content-Length."""

import re
from collections.abc import Iterator, Sequence

from .._base.text import is_utf8
from ..secrets import encodings
from .placeholders import SECRET, Edit

_BINARY = re.compile(rb"[\x01-\x06\x0e\x10-\x1a]|\x00\x00")
# Content-Length framing, netstrings, git's pkt-lines and `git cat-file --batch`.
_FRAMED = re.compile(
    rb"(?is).{0,2000}?content-length: *\d+\r?\n|\d+:.*,\Z|00[\da-f]{2}\D.*0000\Z|[\da-f]{40,64} blob \d+\n"
)
# A pkt-line, a netstring, bencode, Redis, PHP's serialize or a chunk, and a binary WebSocket message.
_STARTS_WITH_LENGTH = re.compile(
    rb"0[\da-f]{3}\D|[dl]{0,9}[1-9]\d*:(?!\d\d\b)|[*$]\d+\r\n|[aOs]:\d+:|[\da-f]{1,8}\r\n|\\binary "
)
_JSON_STRING = re.compile(rb'"((?:[^"\\\n]|\\.)*+)"?')
_PROTOBUF_SIZES = {1: 8, 5: 4}
_SHORTEST_MESSAGE = 6


def can_change_length(data: bytes) -> bool:
    """Whether a value in this data can grow or shrink without breaking it."""
    return is_utf8(data) and not _BINARY.search(data) and not _FRAMED.match(data)


def states_lengths(data: bytes) -> bool:
    """Whether a stream, or a line or a JSON string in it, may state lengths. In doubt, it does."""
    return any(
        not can_change_length(each) or _STARTS_WITH_LENGTH.match(each) or _is_protobuf(each)
        for each in _messages(data)
    )


def fitted(data: bytes, edits: list[Edit]) -> list[Edit]:
    """Make the placeholders of escaped secrets state their length, if the data depends on it."""
    if not any(map(_is_escaped, edits)) or not states_lengths(data):
        return edits
    following: Sequence[bytes] = [*(edit.text for edit in edits[1:]), b"<"]
    return [
        edit._replace(text=b"%s.fit-%d>" % (edit.text[:-1], edit.end - edit.start))
        if _is_escaped(edit) and after  # An empty edit is a further piece of the same secret.
        else edit
        for edit, after in zip(edits, following, strict=True)
    ]


def _is_escaped(edit: Edit) -> bool:
    found = SECRET.fullmatch(edit.text)
    return bool(found and found[2] and any(map(encodings.only_escapes, found[2].decode().split("."))))


def _messages(data: bytes) -> Iterator[bytes]:
    yield data
    if b"\n\\binary " in data:
        yield b"\\binary "
    if data.startswith((b"{", b"[", b'"')):  # A function's bytes are stored as a string, if they are UTF-8.
        for found in _JSON_STRING.finditer(data):
            is_bytes = data.endswith((b'bytes": ', b'bytearray": '), 0, found.start())
            if is_bytes or found.start() == 0 or b"\\" in found[1]:
                yield encodings.decode_escapes(found[1], "json")


def _is_protobuf(data: bytes) -> bool:
    """Whether data is a whole message. One that has only strings can be printable throughout."""
    at = 0

    def number() -> int:
        nonlocal at
        value = shift = 0
        while at < len(data) and shift < 70:
            value |= (data[at] & 0x7F) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 0x80:
                break
        return value

    while at < len(data):
        kind = number() & 7
        if kind not in (0, 1, 2, 5):
            return False
        skipped = _PROTOBUF_SIZES.get(kind) or number() * (kind == 2)
        at += skipped
    return at == len(data) > _SHORTEST_MESSAGE and data.startswith((b"\n", b"\b"))
