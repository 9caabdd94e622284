"""Content codings, undone chunk by chunk so that a compressed stream is still a stream."""

import zlib
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ...errors import FieldtapeError

#: Takes a chunk and the most bytes wanted of it. It may give more, but not much.
_Stage = Callable[[bytes, int], bytes]


class Undecodable(Exception):
    """A body is not what its Content-Encoding says."""


def _library(coding: str, *names: str) -> Any:
    for name in names:
        try:
            return import_module(name)
        except ImportError:
            continue
    raise FieldtapeError(
        f"A response is compressed with {coding}, so it cannot be searched for secrets, and nothing was "
        f"stored.\nInstall a decoder: pip install {names[-1]}"
    )


def _in_members(start: Callable[[bytes], Any], decode: Callable[[Any, bytes, int], bytes]) -> _Stage:
    """A body may be several compressed members, one after another."""
    member: Any = None

    def stage(data: bytes, most: int) -> bytes:
        nonlocal member
        decoded = bytearray()
        while data and len(decoded) < most:
            if member is None or member.eof:
                if not (data := data.lstrip(b"\0") if member else data):  # padding
                    break
                member = start(data)
            decoded += decode(member, data, most - len(decoded))
            data = member.unused_data if member.eof else b""
        return bytes(decoded)

    # Each member's end copies all that follows it, so a body of many is taken in parts.
    return lambda data, most: _in_sips(stage, data, most, 2**14)


def _bounded(member: Any, data: bytes, most: int) -> bytes:
    return member.decompress(data, most)


def _in_sips(stage: _Stage, data: bytes, most: int, sip: int = 64) -> bytes:
    """Decode a little at a time, which also bounds a decoder that takes no limit."""
    decoded = bytearray()
    for start in range(0, len(data), sip):
        decoded += stage(data[start : start + sip], most - len(decoded))
        if len(decoded) >= most:
            break
    return bytes(decoded)


def _gzip() -> _Stage:
    return _in_members(lambda _: zlib.decompressobj(31), _bounded)


def _deflate() -> _Stage:
    # Some servers leave out zlib's wrapper, whose first byte has 8 in its low half.
    return _in_members(lambda data: zlib.decompressobj(15 if data[0] & 15 == 8 else -15), _bounded)


def _brotli() -> _Stage:
    decoder = _library("brotli", "brotlicffi", "brotli").Decompressor()
    if hasattr(decoder, "can_accept_more_data"):  # before 1.2 it takes no limit, and one sip may give 80 MiB
        return lambda data, most: decoder.process(data, output_buffer_limit=most)
    return lambda data, most: _in_sips(lambda sip, _: decoder.process(sip), data, most)


def _zstd() -> _Stage:
    zstd = _library("zstd", "compression.zstd", "backports.zstd", "zstandard")
    if zstd.__name__ != "zstandard":
        return _in_members(lambda _: zstd.ZstdDecompressor(), _bounded)
    decoder = zstd.ZstdDecompressor().decompressobj(read_across_frames=True)
    return lambda data, most: _in_sips(lambda sip, _: decoder.decompress(sip), data, most)


_STAGES = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}


def names(content_encoding: str | None) -> list[str]:
    """The codings of a header, if they can all be undone."""
    codings = [
        name for name in (content_encoding or "").lower().replace(",", " ").split() if name != "identity"
    ]
    return codings if all(name in _STAGES for name in codings) else []


def decoder(content_encoding: str | None, limit: int) -> Callable[[bytes], bytes] | None:
    """A decoder that gives little more than `limit` bytes a chunk, or None if there is nothing to undo."""
    if not (codings := names(content_encoding)):
        return None
    stages = [_STAGES[name]() for name in reversed(codings)]

    def decode(data: bytes) -> bytes:
        try:
            for stage in stages:
                if len(data := stage(data, limit + 1)) > limit:
                    break  # it is cut, and the next stage could make it look whole and small
        except Exception as error:  # each library has its own
            raise Undecodable(str(error)) from error
        return data

    return decode


def unpacked(body: bytes, content_encoding: str | None, limit: int) -> bytes | None:
    """A whole body, decoded; or None if it is not packed as its header says. Past `limit`, it is cut."""
    try:
        decode = decoder(content_encoding, limit) if body else None
        return decode(body) if decode else None
    except Undecodable:
        return None
