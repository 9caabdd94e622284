"""Find and open containers: archives, compressed data, AWS event streams and SQLite files.

One may be a stream or its end, a part of a multipart body, a binary WebSocket message, or base64.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..._base.text import to_text
from ..websocket import Message
from . import archives, compressed, event_stream, inline
from .container import Container, Room

__all__ = ["MAX_DEPTH", "Container", "Found", "Room", "by_content", "find", "is_one", "may_start"]

#: Containers that lie deeper than this in others are not opened.
MAX_DEPTH = 6
_MAX_COMPARED = 2**25
_BOUNDARY = re.compile(rb"(?:\r\n)?(--[ -~]{1,70})\r\n(?i:content-)")
_BINARY_MESSAGE = re.compile(rb"\\binary (?<![^\n]\\binary )([^\n]+)")
_AFTER_A_LINE = re.compile(rb"\n(?=\x1f\x8b\x08|PK\x03\x04)")  # As after a banner, or the head of a response.

_Opener = Callable[[bytes, Room], Container | None]


def _open_database(data: bytes, room: Room) -> Container | None:
    from .database import open_database  # Few programs need sqlite3.

    return open_database(data, room)


#: How each format starts.
_FORMATS: dict[bytes, _Opener] = {
    rb"\x1f\x8b\x08": compressed.open_gzip,
    rb"\x78[\x01\x5e\x9c\xda]": compressed.open_zlib,
    rb"BZh[1-9]1AY&SY": compressed.open_bzip2,
    rb"\xfd7zXZ\0": compressed.open_xz,
    rb"\x28\xb5\x2f\xfd": compressed.open_zstd,
    rb"PK\x03\x04": archives.open_zip,
    rb"SQLite format 3\0": _open_database,
    rb"[^\0].{256}ustar[\0 ]": archives.open_tar,
    rb"[\0\1]...\0[\0\1].{10}": event_stream.open_event_stream,
}
_START = re.compile(b"|".join(b"(%s)" % start for start in _FORMATS), re.DOTALL)
_OPENERS = list(_FORMATS.values())


class Found(NamedTuple):
    """A container, and where it lies in some data."""

    start: int
    end: int
    container: Container
    #: Its own bytes, without the encoding in which it is written.
    raw: bytes
    write: Callable[[bytes], bytes] = bytes

    @property
    def is_inline(self) -> bool:
        """Whether it is encoded to fit on a line."""
        return self.write is not bytes


def find(data: bytes, room: Room) -> list[Found]:
    """Open the containers in some data, in their order, but not those inside them."""
    if whole := _opened(data, room):
        return [Found(0, len(data), whole, data)]
    found = [*_in_multipart(data, room), *_as_base64(data, room)]
    for line in _BINARY_MESSAGE.finditer(data):
        if container := _opened(raw := Message.of(line[0]).data, room):
            found.append(Found(*line.span(), container, raw, _as_message))
    line = _AFTER_A_LINE.search(data) if not found and b"\0" in data else None
    if line and (container := _opened(raw := data[line.end() :], room)):
        found.append(Found(line.end(), len(data), container, raw))
    outermost: list[Found] = []
    for each in sorted(found, key=lambda each: each.start):
        if not outermost or each.start >= outermost[-1].end:
            outermost.append(each)
    return outermost


def by_content(data: bytes, room: Room | None = None, depth: int = MAX_DEPTH) -> bytes:
    """Put each container's parts in its place, so that it matches however and whenever it was packed."""
    if not data or (data.startswith(b'{"') and b"\\binary " not in data and not inline.starts(data)):
        return data  # Most inputs are empty, or such JSON.
    room = room or Room(_MAX_COMPARED)
    pieces: list[bytes] = []
    position = 0
    for found in find(data, room) if depth else ():
        container = found.container
        if container.pack and container.is_whole:
            parts = (by_content(part, room, depth - 1) for part in container.parts)
            content = b"\n\0".join([b"\0" + container.format.encode(), *parts])
            if found.is_inline:
                content = json.dumps(to_text(content))[1:-1].encode()
            pieces += data[position : found.start], content
            position = found.end
    return b"".join([*pieces, data[position:]]) if pieces else data


def is_one(data: bytes) -> bool:
    """Whether some data is a container."""
    return _opened(data, Room(_MAX_COMPARED)) is not None


def may_start(head: bytes) -> bool:
    """Whether some data starts as a container does."""
    return bool(_START.match(head))


def _opened(data: bytes, room: Room) -> Container | None:
    if room.left and (start := _START.match(data)):
        with suppress(ImportError):  # Python can be built without bz2, lzma or sqlite3.
            return _OPENERS[(start.lastindex or 0) - 1](data, room)
    return None


def _in_multipart(data: bytes, room: Room) -> Iterator[Found]:
    if not (boundary := _BOUNDARY.match(data)):
        return
    position = boundary.end(1)
    while (start := data.find(b"\r\n\r\n", position) + 4) >= 4:
        if (position := data.find(b"\r\n" + boundary[1], start)) < 0:
            return
        if container := _opened(raw := data[start:position], room):
            yield Found(start, position, container, raw)


def _as_base64(data: bytes, room: Room) -> Iterator[Found]:
    end = 0
    for start in inline.starts(data):
        if start >= end and _START.match(inline.head(data, start)):
            run = inline.run_at(data, start)
            end = run.end
            if container := _opened(raw := run.read(), room):
                yield Found(start, end, container, raw, run.write)


def _as_message(data: bytes) -> bytes:
    return Message("binary", data).line[:-1]
