"""Find base64 that may be a container, and write other bytes in the same way."""

import base64
import re
from typing import NamedTuple

# How gzip, zip, bzip2, xz, zstd and SQLite start. These are looked for in any text.
_STARTS = (b"H4sI", b"UEsDB", b"QlpoO", b"/Td6WFo", b"_Td6WFo", b"KLUv", b"U1FMaXRl")
# A UUID or a hash in quotes is none, and there may be very many.
_QUOTED = re.compile(rb'"(?=[\w+/-]{24})(?=[\da-z_-]{0,23}+[A-Z])')
_LINE = re.compile(rb"(?:[\w+/-]++|\\/)*+")
_BREAK = re.compile(rb"(?:\r?\n|(?:\\r)?\\n)[ \t]*+(?=[\w+/-])")
_SHORTEST = 24
# Enough to show a tar's magic.
_HEAD = 352
_TO_STANDARD = bytes.maketrans(b"-_", b"+/")
_NO_DIGIT = bytes(byte for byte in range(256) if not re.match(rb"[\w+/-]", bytes([byte])))


class Run(NamedTuple):
    """Some base64, perhaps in wrapped lines."""

    end: int
    lines: list[bytes]
    line_break: bytes
    is_padded: bool

    def read(self) -> bytes:
        """Return the bytes that it stands for."""
        text = b"".join(self.lines).translate(_TO_STANDARD)
        return base64.b64decode((text[:-1] if len(text) % 4 == 1 else text) + b"==")

    def write(self, data: bytes) -> bytes:
        """Encode other bytes with the same alphabet, padding and line breaks."""
        is_for_urls = not self.is_padded or any(b"-" in line or b"_" in line for line in self.lines)
        text = base64.urlsafe_b64encode(data) if is_for_urls else base64.b64encode(data)
        text = text if self.is_padded else text.rstrip(b"=")
        width = len(self.lines[0]) if self.line_break else len(text)
        return self.line_break.join(text[at : at + width] for at in range(0, len(text), width))


def starts(data: bytes) -> list[int]:
    """Return where base64 may start: at the beginning, after a quote, or as a container's does."""
    found = {0} if _LINE.fullmatch(data, 0, _SHORTEST) and len(data) >= _SHORTEST else set[int]()
    found.update(quote.end() for quote in _QUOTED.finditer(data))
    for start in _STARTS:
        if start in data:
            found.update(
                each.start() for each in re.finditer(rb"%s(?<![\w+/].{%d})" % (start, len(start)), data)
            )
    return sorted(found)


def head(data: bytes, start: int) -> bytes:
    """Return the first bytes of the base64 at a position."""
    text = data[start : start + 2 * _HEAD].partition(b'"')[0]
    text = text.replace(b"\\n", b"").replace(b"\\r", b"").translate(_TO_STANDARD, _NO_DIGIT)
    return base64.b64decode(text[: len(text) // 4 * 4])


def run_at(data: bytes, start: int) -> Run:
    """Read the base64 at a position."""
    lines: list[bytes] = []
    line_break, end = b"", start
    while line := _LINE.match(data, start):
        lines.append(line[0].replace(b"\\/", b"/"))
        end, width = line.end(), len(lines[0])
        is_full = len(lines[-1]) == width >= _SHORTEST and width % 4 == 0
        following = _BREAK.match(data, end)
        if not following or not is_full or data.startswith(lines[0][:8], following.end()):
            break
        line_break, start = following[0], following.end()
    padding = data[end : end + 2].count(b"=") if data.startswith(b"=", end) else 0
    return Run(end + padding, lines, line_break, (sum(map(len, lines)) + padding) % 4 == 0)
