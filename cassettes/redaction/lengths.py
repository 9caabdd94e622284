"""Keep a secret's length in data that states lengths, such as protobuf or a frame with a Content-Length."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import product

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
_DECIMAL, _HEX = re.compile(rb"\d{1,9}"), re.compile(rb"[\da-fA-F]+")
_VARINT = re.compile(rb"[\x80-\xff]+[\0-\x7f]")
_SHORT_STRING = re.compile(rb"(?s)[\x60-\x77\xa0-\xbf]|[\x78\xd9].")  # of CBOR and MessagePack
_MAX_LENGTHS = 16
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


def with_length(data: bytes, edits: list[Edit]) -> list[Edit]:
    """Make the placeholder of a request's one secret state its length, if the request depends on that."""
    found = SECRET.fullmatch(edits[0].text) if len(edits) == 1 and edits[0].start else None
    if not found or found[2] or data.startswith((b"{", b"[", b'"')) or not states_lengths(data):
        return edits
    start, end, text = edits[0]
    return [Edit(start, end, b"%s<encoded:fit-%d>" % (text, end - start))] if end - start < 10**5 else edits


def start_of_resized(before: bytes, size: int, asked: bytes) -> int | None:
    """Return where the value that ends `asked` starts, if only the lengths before it are not as recorded.

    The recording had `before`, and then a value of `size` bytes.
    """
    old_at = new_at = 0
    for _ in range(_MAX_LENGTHS):
        same = len(os.path.commonprefix([before[old_at:], asked[new_at:]]))  # noqa: RUF071 - these are no paths
        if old_at + same == len(before):
            return new_at + same
        readings = (
            pair
            for start in range(same, max(-1, same - 8), -1)
            for pair in product(_numbers_at(before, old_at + start), _numbers_at(asked, new_at + start))
        )
        for (old, old_end), (new, new_end) in readings:
            growth = (len(asked) - new_end) - (len(before) + size - old_end)
            if growth and new - old == growth and old >= size:
                old_at, new_at = old_end, new_end
                break
        else:
            break
    return None


def _numbers_at(data: bytes, at: int) -> Iterator[tuple[int, int]]:
    """Yield each length that may be written at a position, with its end."""
    if digits := _DECIMAL.match(data, at):
        yield int(digits[0]), digits.end()
    for end in range(at + 1, min(at + 4, len(data)) + 1):
        field = data[at:end]
        yield from ((int.from_bytes(field, order), end) for order in ("big", "little"))
        if _HEX.fullmatch(field):
            yield int(field, 16), end
        if _VARINT.fullmatch(field):
            yield sum((byte & 0x7F) << 7 * place for place, byte in enumerate(field)), end
        if _SHORT_STRING.fullmatch(field):
            yield field[-1] & (0x1F if len(field) == 1 else 0xFF), end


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
