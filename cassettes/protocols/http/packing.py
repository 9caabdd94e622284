"""Compress a stored body again, so that a cassette is readable and a raw read still gets what was sent.

A packing is a line such as "level 9, whole, header 1f8b0800000000000203", with which zlib gives the server's
own bytes. For any other compressor it is "unknown", and the bytes differ but decode to the same body.
"""

import re
import struct
import zlib
from collections.abc import Sequence
from typing import Any

from ..._base.libraries import ZSTD, first_installed
from . import codings

UNKNOWN = "unknown"
_PACKING = re.compile(r"level (\d), (whole|flushed)(?:, header (1f8b0800[0-9a-f]{12}))?")
_PLAIN_GZIP_HEADER = bytes.fromhex("1f8b0800000000000003")
_GZIP = ("gzip", "x-gzip")
_LEVELS = (6, 9, 1, 5, 4)  # the most common first
# Past this size, compressing is slow enough to notice.
_LARGE = 2**18


def packing_of(content_encoding: str, plain: Sequence[bytes], sent: bytes) -> str:
    """Return the packing that turns a body's chunks into the bytes that the server sent."""
    is_gzip = content_encoding.lower() in _GZIP
    if not is_gzip and content_encoding.lower() != "deflate":
        return UNKNOWN
    header = f", header {sent[:10].hex()}" if is_gzip else ""
    for level in _LEVELS if sum(map(len, plain)) < _LARGE else _LEVELS[:2]:
        for mode in ("whole", "flushed"):
            packing = f"level {level}, {mode}{header}"
            if _PACKING.fullmatch(packing) and b"".join(pack(content_encoding, packing, plain) or ()) == sent:
                return packing
    return UNKNOWN


def pack(
    content_encoding: str, packing: str, chunks: Sequence[bytes], *, is_complete: bool = True
) -> list[bytes] | None:
    """Return a compressed chunk for each of a body's chunks, or None if a compressor is not installed."""
    found = _PACKING.fullmatch(packing)
    level = int(found[1]) if found else 6
    is_flushed = not is_complete or (found[2] == "flushed" if found else len(chunks) > 1)
    header = bytes.fromhex(found[3]) if found and found[3] else _PLAIN_GZIP_HEADER
    packed = list(chunks)
    for coding in codings.names(content_encoding):
        if not (compressor := _compressor(coding, level, sum(map(len, packed)))):
            return None
        compress, flush, finish = compressor
        plain = packed
        packed = [compress(chunk) + (flush() if is_flushed else b"") for chunk in plain]
        if is_complete:
            packed[-1] += finish()
        if coding in _GZIP:
            packed[0] = header + packed[0]
            if is_complete:
                body = b"".join(plain)
                packed[-1] += struct.pack("<II", zlib.crc32(body), len(body) % 2**32)
    return packed


def _compressor(coding: str, level: int, size: int) -> tuple[Any, Any, Any] | None:
    """Return the functions that add data, flush it, and end the stream."""
    if coding == "br":
        if not (brotli := first_installed("brotlicffi", "brotli")):
            return None
        stream = brotli.Compressor(quality=11 if size < _LARGE else 4)
        return stream.process, stream.flush, stream.finish
    if coding == "zstd":
        if not (zstd := first_installed(*ZSTD)):
            return None
        if zstd.__name__ == "zstandard":
            stream, block = zstd.ZstdCompressor().compressobj(size=size), zstd.COMPRESSOBJ_FLUSH_BLOCK
        else:
            stream, block = zstd.ZstdCompressor(), zstd.ZstdCompressor.FLUSH_BLOCK
        return stream.compress, lambda: stream.flush(block), stream.flush
    stream = zlib.compressobj(level, wbits=-zlib.MAX_WBITS if coding in _GZIP else zlib.MAX_WBITS)
    return stream.compress, lambda: stream.flush(zlib.Z_SYNC_FLUSH), stream.flush
