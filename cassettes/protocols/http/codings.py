"""Decompress HTTP bodies chunk by chunk, so that a compressed stream is still a stream."""

import zlib
from collections.abc import Callable
from typing import Any

from ..._base.libraries import ZSTD, first_installed
from ...errors import FieldtapeError

#: Decodes one chunk, up to a limit on the output, which it may exceed by a little.
_Stage = Callable[[bytes, int], bytes]


class Undecodable(Exception):
    """A body is not what its Content-Encoding says."""


def _import_decoder(coding: str, *names: str) -> Any:
    if module := first_installed(*names):
        return module
    raise FieldtapeError(
        f"A response is compressed with {coding}, so it cannot be searched for secrets, and nothing was "
        f"stored.\nInstall a decoder: pip install {names[-1]}"
    )


def _multi_member(start: Callable[[bytes], Any]) -> _Stage:
    """Return a stage for a body that may be several compressed members, one after another."""
    member: Any = None

    def stage(data: bytes, limit: int) -> bytes:
        nonlocal member
        decoded = bytearray()
        while data and len(decoded) < limit:
            if member is None or member.eof:
                data = data.lstrip(b"\0") if member else data  # A member may be followed by padding.
                if not data:
                    break
                member = start(data)
            decoded += member.decompress(data, limit - len(decoded))
            data = member.unused_data if member.eof else b""
        return bytes(decoded)

    # The end of each member copies all the data after it, so a long body is fed in pieces.
    return lambda data, limit: _in_pieces(stage, data, limit, 2**14)


def _in_pieces(stage: _Stage, data: bytes, limit: int, piece_size: int = 64) -> bytes:
    """Decode a little at a time, which also bounds a decoder that takes no limit."""
    decoded = bytearray()
    for start in range(0, len(data), piece_size):
        decoded += stage(data[start : start + piece_size], limit - len(decoded))
        if len(decoded) >= limit:
            break
    return bytes(decoded)


def _gzip() -> _Stage:
    return _multi_member(lambda _: zlib.decompressobj(wbits=16 + zlib.MAX_WBITS))


def _deflate() -> _Stage:
    # Some servers leave out zlib's wrapper, whose first byte names the compression method.
    return _multi_member(lambda data: zlib.decompressobj(15 if data[0] & 0x0F == zlib.DEFLATED else -15))


def _brotli() -> _Stage:
    decoder = _import_decoder("brotli", "brotlicffi", "brotli").Decompressor()
    # Before version 1.2 brotli takes no limit, and even a small piece may expand to 80 MiB.
    if hasattr(decoder, "can_accept_more_data"):
        return lambda data, limit: decoder.process(data, output_buffer_limit=limit)
    return lambda data, limit: _in_pieces(lambda piece, _: decoder.process(piece), data, limit)


def _zstd() -> _Stage:
    zstd = _import_decoder("zstd", *ZSTD)
    if zstd.__name__ != "zstandard":
        return _multi_member(lambda _: zstd.ZstdDecompressor())
    decoder = zstd.ZstdDecompressor().decompressobj(read_across_frames=True)
    return lambda data, limit: _in_pieces(lambda piece, _: decoder.decompress(piece), data, limit)


_STAGES = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}


def names(content_encoding: str | None) -> list[str]:
    """Return the codings that a header lists, or an empty list if any of them is unknown."""
    listed = (content_encoding or "").lower().replace(",", " ").split()
    codings = [name for name in listed if name != "identity"]
    return codings if all(name in _STAGES for name in codings) else []


def decoder(content_encoding: str | None, limit: int) -> Callable[[bytes], bytes] | None:
    """Return a decoder that stops soon after `limit` bytes a chunk, or None if none is needed."""
    if not (codings := names(content_encoding)):
        return None
    stages = [_STAGES[name]() for name in reversed(codings)]

    def decode(data: bytes) -> bytes:
        try:
            for stage in stages:
                data = stage(data, limit + 1)
                if len(data) > limit:
                    break  # The data is truncated, and the next stage could make it look complete.
        except Exception as error:  # Each library has its own exception class.
            raise Undecodable(str(error)) from error
        return data

    return decode


def unpacked(body: bytes, content_encoding: str | None, limit: int) -> bytes | None:
    """Decode a whole body, truncated past `limit`. Return None if it is not encoded as its header says."""
    try:
        decode = decoder(content_encoding, limit) if body else None
        return decode(body) if decode else None
    except Undecodable:
        return None
