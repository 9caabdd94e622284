"""Open gzip, zlib, bzip2, xz and zstd streams."""

import re
import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from ..._base.libraries import ZSTD, first_installed
from .container import Container, Room

# A small step, since what follows the end of each member is copied.
_STEP = 4096
_GZIP_NAME = re.compile(rb"(?s).{3}\x08.{6}([^\0]*)")
_XZ_MEMORY = 2**27
_DEFLATED, _BZIP2, _LZMA = 8, 12, 14
_NO_MAGIC = b"\xff"
_ZSTD_STEP = 256  # This much unpacks to at most 8 MiB.


def open_gzip(data: bytes, room: Room) -> Container | None:
    """Open gzip. Its parts are the content, what follows it, and the file's name."""
    content, rest = _unpack(data, data[:3], partial(zlib.decompressobj, 31), zlib.error, room)
    name = _GZIP_NAME.match(data)

    def pack(parts: list[bytes]) -> bytes:
        header = data[:10] + parts[2] + b"\0" if name else data[:3] + b"\0" + data[4:10]
        packed = header + zlib.compress(parts[0], wbits=31)[10:]
        return packed[:-8] if rest is None else packed + parts[1]  # What was cut short stays so.

    if not content and rest is None:
        return None
    parts = [content, rest or b"", name[1] if name else b""]
    return Container("gzip data", parts, pack if room.left else None, is_whole=rest is not None)


def open_zlib(data: bytes, room: Room) -> Container | None:
    """Open a zlib stream. Text can start like one, so it must end like one too."""
    content, rest = _unpack(data, data[:2], zlib.decompressobj, zlib.error, room)
    return None if rest is None and room.left else _container("zlib data", content, rest, zlib.compress)


def open_bzip2(data: bytes, room: Room) -> Container | None:
    """Open bzip2."""
    bz2 = import_module("bz2")
    return _container(
        "bzip2 data", *_unpack(data, data[:3], bz2.BZ2Decompressor, OSError, room), bz2.compress
    )


def open_xz(data: bytes, room: Room) -> Container | None:
    """Open xz."""
    lzma = import_module("lzma")
    start = partial(lzma.LZMADecompressor, memlimit=_XZ_MEMORY)
    compress = partial(lzma.compress, preset=1)
    return _container("xz data", *_unpack(data, data[:6], start, lzma.LZMAError, room), compress)


def open_zstd(data: bytes, room: Room) -> Container | None:
    """Open zstd, if Python or an installed library can."""
    if not (zstd := first_installed(*ZSTD)):
        return None
    start = partial(_Zstandard, zstd) if zstd.__name__ == "zstandard" else zstd.ZstdDecompressor
    return _container("zstd data", *_unpack(data, data[:4], start, zstd.ZstdError, room), zstd.compress)


class _Zstandard:
    """Bounds a decoder of the zstandard package, which takes no limit, by feeding it little at a time."""

    def __init__(self, zstandard: Any) -> None:
        self._stream = zstandard.ZstdDecompressor().decompressobj()
        self.eof, self.unused_data = False, b""

    def decompress(self, data: bytes, limit: int) -> bytes:
        content = bytearray()
        while data and len(content) < limit and not self._stream.eof:
            content += self._stream.decompress(data[:_ZSTD_STEP])
            data = data[_ZSTD_STEP:]
        self.eof = self._stream.eof and len(content) <= limit
        self.unused_data = self._stream.unused_data + data if self.eof else b""
        return bytes(content[:limit])


def zip_member(method: int, data: bytes, room: Room) -> bytes:
    """Return as much of a zip's member as can be read. zipfile sets no bound on what bzip2 or LZMA give."""
    if method == _DEFLATED:
        return _unpack(data, _NO_MAGIC, partial(zlib.decompressobj, -15), zlib.error, room)[0]
    if method == _BZIP2:
        return _unpack(data, _NO_MAGIC, import_module("bz2").BZ2Decompressor, OSError, room)[0]
    if method == _LZMA:
        lzma = import_module("lzma")
        start = partial(lzma.LZMADecompressor, lzma.FORMAT_ALONE, _XZ_MEMORY)
        return _unpack(data[4:9] + b"\xff" * 8 + data[9:], _NO_MAGIC, start, lzma.LZMAError, room)[0]
    return room.take(data)


def _container(
    name: str, content: bytes, rest: bytes | None, compress: Callable[[bytes], bytes]
) -> Container | None:
    if rest is None:
        return Container(name, [content], None) if content else None
    return Container(name, [content, rest], lambda parts: compress(parts[0]) + parts[1])


def _unpack(
    data: bytes, magic: bytes, start: Callable[[], Any], error: type[Exception], room: Room
) -> tuple[bytes, bytes | None]:
    """Return the content of all members, and what follows them, or None if they have no proper end."""
    content, stream, position = bytearray(), start(), 0
    rest = None
    while position < len(data) and len(content) < room.left:
        step = data[position : position + _STEP]
        try:
            content += stream.decompress(step, room.left - len(content))
        except error:
            break
        position += len(step) - len(stream.unused_data)
        if stream.eof:
            if not data.startswith(magic, position):
                rest = data[position:]
                break
            stream = start()
    return room.take(bytes(content)), rest
