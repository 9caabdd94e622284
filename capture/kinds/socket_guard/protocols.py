"""Tell HTTP from other protocols by the bytes of one send.

A connection may be older than the tape, so the frames of HTTP/2 and WebSockets count too. Frames must fill
the send exactly, which the packets of a database do not.
"""

import re

_REQUEST_LINE = re.compile(rb"(\r\n)?[A-Z][A-Z-]{2,19} \S+ HTTP/\d")  # HTTP/2's preface is one too
_PART_OF_REQUEST_LINE = re.compile(rb"[A-Z-]{1,20}( \S*( [HTP/]{0,5})?)?")
_CLIENT_HELLO = re.compile(rb"\x16\x03[\x00-\x04]..\x01", re.DOTALL)
_OFFERS_HTTP = re.compile(rb"\x00\x10\x00.\x00.(\x02h2|\x08http/1\.|\x08grpc-exp)", re.DOTALL)
_TLS_RECORD = re.compile(rb"[\x14\x15\x17]\x03[\x01-\x03]")
_LONGEST_LINE = 2**16
_ALERT_SIZE, _CONTROL_FRAME_SIZE = 24, 48  # once encrypted

_HTTP2_MESSAGES, _HTTP2_LAST_TYPE = {0, 1}, 9  # DATA and HEADERS; CONTINUATION
_WEBSOCKET_MESSAGES, _WEBSOCKET_CONTROLS = {1, 2}, {8, 9, 10}  # text and binary; close, ping and pong


def is_http(data: bytes) -> bool:
    """Whether a client sends a request, a WebSocket message, or a TLS greeting that asks for HTTP."""
    return bool(
        _REQUEST_LINE.match(data)
        or _http2_frames(data) & _HTTP2_MESSAGES
        or _websocket_frames(data) & _WEBSOCKET_MESSAGES
        or (is_client_hello(data) and _OFFERS_HTTP.search(data))
    )


def may_begin_request(data: bytes) -> bool:
    """Whether further bytes could make a request line of these."""
    return len(data) < _LONGEST_LINE and bool(_PART_OF_REQUEST_LINE.fullmatch(data))


def is_client_hello(data: bytes) -> bool:
    """Whether these bytes start a TLS handshake."""
    return bool(_CLIENT_HELLO.match(data))


def is_encrypted(data: bytes) -> bool:
    """Whether these bytes are TLS records that follow the greeting."""
    return bool(_TLS_RECORD.match(data))


def is_upkeep(data: bytes) -> bool:
    """Whether these bytes only keep a connection alive or close it, as idle ones do at any time."""
    if is_encrypted(data):  # TLS 1.3 hides its alerts, so only the size tells.
        return data[0] == 0x15 or len(data) <= _ALERT_SIZE
    if frames := _http2_frames(data):
        return not frames & _HTTP2_MESSAGES
    frames = _websocket_frames(data)
    return bool(frames) and frames <= _WEBSOCKET_CONTROLS


def may_be_upkeep(data: bytes) -> bool:
    """Whether encrypted bytes are as short as HTTP/2's PING and GOAWAY. A request can be, too."""
    return is_encrypted(data) and len(data) <= _CONTROL_FRAME_SIZE


def _http2_frames(data: bytes) -> set[int]:
    """Return the types of the frames, or nothing if the bytes are not a client's whole frames."""
    types: set[int] = set()
    at = 0
    while at + 9 <= len(data):
        kind, flags, stream = data[at + 3], data[at + 4], int.from_bytes(data[at + 5 : at + 9])
        if kind > _HTTP2_LAST_TYPE or flags & 0xD2 or stream >= 2**24:
            return set()
        if kind in _HTTP2_MESSAGES and stream % 2 == 0:
            return set()
        types.add(kind)
        at += 9 + int.from_bytes(data[at : at + 3])
    return types if at == len(data) else set()


def _websocket_frames(data: bytes) -> set[int]:
    """Return the opcodes of the frames, or nothing if the bytes are not a client's whole frames."""
    opcodes: set[int] = set()
    at = 0
    while at + 6 <= len(data):
        is_masked, size = divmod(data[at + 1], 128)
        if not is_masked or data[at] & 0x30:
            return set()
        opcodes.add(data[at] & 0x0F)
        size_bytes = {126: 2, 127: 8}.get(size, 0)
        if size_bytes:
            size = int.from_bytes(data[at + 2 : at + 2 + size_bytes])
        at += 6 + size_bytes + size
    return opcodes if at == len(data) else set()
