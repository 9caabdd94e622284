"""Open an AWS event stream: frames with headers, a payload, and two checksums each."""

import base64
import re
import struct
import zlib

from .container import Container, Room

_PRELUDE, _CHECKSUM = 12, 4
# Bedrock wraps each JSON message of a model in another.
_WRAPPED = re.compile(rb'(?s)(\{.{0,200}?"bytes": ?")(ey[A-Za-z\d+/]++={0,2})(".*)')
_BYTES, _STRING = 6, 7
#: The size of a header's value, by its type. Bytes and strings carry their own.
_VALUE_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


def starts_frame(data: bytes, at: int = 0) -> bool:
    """Whether a frame's prelude, with its checksum, stands at a position."""
    return data[at + 8 : at + _PRELUDE] == _checksum(data[at : at + 8]) and len(data) >= at + _PRELUDE


def open_event_stream(data: bytes, room: Room) -> Container | None:
    """Open the frames. JSON messages become the lines of one part, so that a text in pieces is seen whole."""
    frames: list[tuple[list[tuple[bytes, bytes | None]], bytes, bytes]] = []
    payloads: list[bytes] = []
    at = 0
    while starts_frame(data, at):
        size, headers_size = struct.unpack_from(">II", data, at)
        if not _PRELUDE + headers_size + _CHECKSUM <= size <= len(data) - at:
            break
        start = at + _PRELUDE + headers_size
        before, payload, after = _unwrapped(data[start : at + size - _CHECKSUM])
        frames.append((_headers(data[at + _PRELUDE : start]), before, after))
        payloads.append(payload)
        at += size
    values = list(dict.fromkeys(value for headers, _, _ in frames for _, value in headers if value))
    messages = [index for index, each in enumerate(payloads) if each.startswith(b"{")]
    others = [index for index, each in enumerate(payloads) if not each.startswith(b"{")]
    # No valid JSON holds this byte, so it can keep the place of a line break.
    others += (index for index in messages if b"\0" in payloads[index])
    messages = [index for index in messages if b"\0" not in payloads[index]]
    lines = b"\n".join(payloads[index].replace(b"\n", b"\0") for index in messages)

    def pack(parts: list[bytes]) -> bytes | None:
        new_lines = [line.replace(b"\0", b"\n") for line in parts[0].split(b"\n")] if messages else []
        if len(new_lines) != len(messages):
            return None
        new_values = dict(zip(values, parts[2:], strict=False))
        new = dict(zip(messages + others, new_lines + parts[2 + len(values) :], strict=True))
        packed: list[bytes] = []
        for index, (headers, before, after) in enumerate(frames):
            block = b"".join(
                head if value is None else head + _sized(new_values.get(value, value))
                for head, value in headers
            )
            packed.append(
                _frame(block, before + base64.b64encode(new[index]) + after if before else new[index])
            )
        return b"".join(packed) + parts[1]

    parts = [lines, data[at:], *values, *(payloads[index] for index in others)]
    return Container("event stream", parts, pack) if frames else None


def _unwrapped(payload: bytes) -> tuple[bytes, bytes, bytes]:
    wrapped = _WRAPPED.fullmatch(payload)
    if not wrapped or len(wrapped[2]) % 4:
        return b"", payload, b""
    return wrapped[1], base64.b64decode(wrapped[2]), wrapped[3]


def _headers(block: bytes) -> list[tuple[bytes, bytes | None]]:
    """Split headers into their fixed bytes and, for a string or bytes, the value that follows."""
    headers: list[tuple[bytes, bytes | None]] = []
    at = 0
    while at < len(block):
        start = at + block[at] + 2
        kind = int.from_bytes(block[start - 1 : start])
        if kind in (_BYTES, _STRING):
            end = start + 2 + int.from_bytes(block[start : start + 2])
            headers.append((block[at:start], block[start + 2 : end]))
        else:
            end = start + _VALUE_SIZES.get(kind, len(block))
            headers.append((block[at:end], None))
        at = end
    return headers


def _sized(value: bytes) -> bytes:
    return len(value[:0xFFFF]).to_bytes(2) + value[:0xFFFF]


def _frame(headers: bytes, payload: bytes) -> bytes:
    prelude = struct.pack(">II", _PRELUDE + len(headers) + len(payload) + _CHECKSUM, len(headers))
    frame = prelude + _checksum(prelude) + headers + payload
    return frame + _checksum(frame)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM)
