"""Open tar and zip archives. Each member gives its name and details as parts, beside its content."""

import io
import re
import struct
import zlib
from copy import copy

from ..._base.text import to_bytes, to_text
from .compressed import zip_member
from .container import Container, Room

_ZIP_MEMBER = re.compile(rb"(?s)PK\x03\x04(?=.{26})")
_CODE = re.compile(
    rb"(?:\.(?:py[ci]?|pyx|[cm]?[jt]sx?|map|java|class|kt|go|rs|rb|php|cs|[ch](?:pp)?|so|dll|dylib|exe|md|rst)"
    rb"|METADATA|PKG-INFO)\Z"
)


def open_tar(data: bytes, room: Room) -> Container | None:
    """Open a tar archive."""
    import tarfile

    members: list[tarfile.TarInfo] = []
    parts: list[bytes] = []
    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for member in archive:
                end = member.offset_data + member.size * member.isreg()
                if member.issparse() or not member.offset_data <= end <= len(data):
                    return None  # Nothing in a tar is hidden, so it can be searched as it is.
                members.append(member)
                details = f"{member.mode:o} {member.type!r} {member.linkname}"
                parts += to_bytes(member.name), to_bytes(details), data[member.offset_data : end]
            rest = data[archive.offset :].strip(b"\0")
            layout = tarfile.GNU_FORMAT if data[257:265] == b"ustar  \0" else tarfile.PAX_FORMAT
    except (tarfile.TarError, ValueError, OverflowError, RecursionError):
        return None

    def pack(new: list[bytes]) -> bytes:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:", format=layout) as archive:
            for member, name, details, content in zip(map(copy, members), *_columns(new, 3), strict=False):
                member.name, member.size = to_text(name), len(content)
                member.linkname = to_text(details).split(" ", 2)[-1]
                old = member.pax_headers.items()
                member.pax_headers = {
                    key: text for key, text in old if key not in ("path", "linkpath", "size")
                }
                archive.addfile(member, io.BytesIO(content))
        return packed.getvalue() + new[-1]

    return Container("tar archive", [*parts, rest], pack, code=_code(parts, 3, 2))


def open_zip(data: bytes, room: Room) -> Container | None:
    """Open a zip archive, such as a wheel or an office document."""
    import zipfile

    parts: list[bytes] = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members, comment = archive.infolist(), archive.comment
            if all(member.header_offset for member in members):  # The directory misses the first member.
                return _salvaged(data, room)
            for member in members:
                start = _content_start(data, member.header_offset)
                content = zip_member(member.compress_type, data[start : start + member.compress_size], room)
                if room.left and zlib.crc32(content) != member.CRC:
                    return _salvaged(data, room)
                parts += to_bytes(member.filename), member.comment, content, b"%o" % member.external_attr
                if not room.left:
                    return Container("zip archive", parts, None, code=_code(parts, 4, 2))
    except Exception:  # zipfile raises a dozen kinds of error for a damaged or encrypted file.
        return _salvaged(data, room)

    def pack(new: list[bytes]) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for member, name, note, content in zip(map(copy, members), *_columns(new, 4)[:3], strict=False):
                attributes = member.external_attr
                member.filename, member.comment, member.extra = to_text(name), note, b""
                archive.writestr(member, content)
                member.external_attr = attributes  # zipfile makes up permissions where there were none.
            archive.comment = new[-1]
        return packed.getvalue()

    return Container("zip archive", [*parts, comment], pack, code=_code(parts, 4, 2))


def _salvaged(data: bytes, room: Room) -> Container:
    """Read what can be read of a zip without its directory."""
    parts: list[bytes] = []
    starts = [found.start() for found in _ZIP_MEMBER.finditer(data)]
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        method, name = struct.unpack_from("<8xH16xH", data, start)
        parts += (
            data[start + 30 : end][:name],
            zip_member(method, data[_content_start(data, start) : end], room),
        )
    return Container("zip archive", parts, None, code=_code(parts, 2, 1))


def _content_start(data: bytes, header: int) -> int:
    return header + 30 + sum(struct.unpack_from("<26xHH", data, header))


def _code(parts: list[bytes], width: int, column: int) -> list[bytes]:
    files = zip(parts[::width], parts[column::width], strict=True)
    return [content for name, content in files if _CODE.search(name)]


def _columns(parts: list[bytes], width: int) -> list[list[bytes]]:
    return [parts[start::width] for start in range(width)]
