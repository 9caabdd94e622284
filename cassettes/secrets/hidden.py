"""Decode the parts of some data that are escaped, or in base64 or hex, so that they can be searched too."""

import binascii
import html
import re
import string
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from .span import compiled

_PERCENT = rb"%[2-7][\dA-Fa-f]"
_ENTITY = rb"&(?:lt|gt|quot|apos|amp|#\d{2,3}|#x[2-7][\dA-Fa-f]);"
_CODE = rb"\\u00[2-7][\dA-Fa-f]"
_NESTED_QUOTE = rb'\\\\\\"'  # JSON in a string of JSON in a string
# Each is searched for separately, because a search for a fixed byte is quick.
_ESCAPES = (_PERCENT, _ENTITY, _CODE, _NESTED_QUOTE)
_BEFORE_AN_ESCAPE = 100
_AFTER_AN_ESCAPE = rb'.{0,1000}+[^\s"]*+'
_ALPHABET = (string.ascii_letters + string.digits + "+/_-").encode()
_MARK_ALPHABET = bytes(ord("a") if byte in _ALPHABET else ord(" ") for byte in range(256))
_TO_STANDARD = bytes.maketrans(b"-_", b"+/")
_RUN = b"a" * 24 + b"a*"
_TEXT = re.compile(rb"[\t\n\r -~]+")
# Longer base64 that is not text is a picture or the like.
_MAX_BINARY = 4096


class Part(NamedTuple):
    """Decoded text, and where it came from."""

    text: bytes
    start: int
    end: int
    #: It was a run of base64 or hex, and not some text with escapes.
    is_run: bool


def decoded(data: bytes) -> list[Part]:
    """Undo one layer of encoding wherever there is one, and return only those parts."""
    return [*_unescaped(data), *runs(data)]


def joined(parts: list[Part]) -> tuple[bytes, Callable[[int], tuple[Part, int]]]:
    """Join parts, for one search. The function gives the part at a position, and the position in it."""
    starts = list(accumulate((len(part.text) + 1 for part in parts), initial=0))

    def part_at(position: int) -> tuple[Part, int]:
        number = bisect(starts, position) - 1
        return parts[number], position - starts[number]

    return b"\n".join(part.text for part in parts), part_at


def _unescaped(data: bytes) -> Iterator[Part]:
    found = (
        match.span() for escape in _ESCAPES for match in compiled(escape + _AFTER_AN_ESCAPE).finditer(data)
    )
    parts: list[list[int]] = []
    for start, end in sorted(found):
        if parts and start - _BEFORE_AN_ESCAPE <= parts[-1][1]:
            parts[-1][1] = max(end, parts[-1][1])
        else:
            parts.append([max(0, start - _BEFORE_AN_ESCAPE), end])
    for start, end in parts:
        part = data[start:end]
        for escape in (_CODE, _ENTITY):
            pieces = compiled(b"(%s)" % escape).split(part)
            pieces[1::2] = map(_character, pieces[1::2])
            part = b"".join(pieces)
        part = unquote_to_bytes(part.replace(b'\\\\\\"', b'\\"'))
        part = part.replace(b'":+', b'": ')  # JSON in a form has + for a space.
        yield Part(part, start, end, is_run=False)


@cache
def _character(escape: bytes) -> bytes:
    if escape.startswith(b"&"):
        return html.unescape(escape.decode()).encode()
    return bytes([int(escape[2:], 16)])


def runs(data: bytes) -> Iterator[Part]:
    """Decode each run of base64 or hex."""
    for found in compiled(_RUN).finditer(data.translate(_MARK_ALPHABET)):
        start, end = found.span()
        run = data[start:end]
        if len(run) % 2 == 0 and compiled(rb"[\da-fA-F]+").fullmatch(run):
            if _TEXT.fullmatch(text := binascii.a2b_hex(run)):
                yield Part(text, start, end, is_run=True)
        elif not (run.islower() or run.isupper()):
            padding = data[end : end + 2].count(b"=") if data.startswith(b"=", end) else 0
            yield Part(_from_base64(run.translate(_TO_STANDARD)), start, end + padding, is_run=True)


def _from_base64(run: bytes) -> bytes:
    """Decode a run at the offset at which its middle is text, since a word or a path may precede it."""
    middle = (len(run) - 20) // 8 * 4
    for offset in range(4):
        if _TEXT.fullmatch(binascii.a2b_base64(run[middle + offset : middle + offset + 16])):
            break
    else:
        if len(run) > _MAX_BINARY:
            return b""
        offset = 0
    end = len(run) - 1 if (len(run) - offset) % 4 == 1 else len(run)
    return binascii.a2b_base64(run[offset:end] + b"==")
