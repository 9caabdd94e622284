"""Find a known secret however it is encoded, and encode another value in the same way.

An encoding is a chain of steps, the innermost first, such as "base64.url". A placeholder carries it, so
that whatever replaces the secret on replay is valid in its place.
"""

import base64
import html
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from html.entities import codepoint2name
from itertools import islice, product
from urllib.parse import quote, unquote_to_bytes

from .._base.text import is_utf8, to_bytes, to_text

_SHORTEST_IN_BINARY = 8
_MAX_ESCAPES = 4
_MAX_ENCODED = 2**20
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_URL_SAFE, _STANDARD = bytes.maketrans(b"+/", b"-_"), bytes.maketrans(b"-_", b"+/")
# A value inside longer base64: its offset in a group of three bytes, and its neighbours' bits at each end.
_INSIDE = re.compile(r"base64(url)?-([012])(?:-([01]{0,4})-([01]{0,4}))?")
_INSIDE_STEPS = [f"base64{alphabet}-{offset}" for alphabet in ("", "url") for offset in range(3)]
# The length that a value must have, in data that states it.
_FIT = re.compile(r"fit-(\d{1,5})")
_NEVER_ESCAPED = re.compile(rb"[\w.-]+")
_PERCENT = rb"%(?:25){0,3}"
_BACKSLASH = rb"(?:\\|" + _PERCENT + rb"5[Cc])"
_BEFORE_HEX = rb"(?:%s|=|\\{1,8}+x)" % _PERCENT  # In a URL, in mail, or in a `repr`.
_LETTERS = {"\n": b"n", "\r": b"r", "\t": b"t", "\b": b"b", "\f": b"f"}


@dataclass(frozen=True)
class _Escape:
    encode: Callable[[bytes], bytes]
    decode: Callable[[bytes], bytes]


def _from_json(data: bytes) -> bytes:
    try:
        return json.loads(f'"{to_text(data)}"', strict=False).encode("utf-8", "surrogateescape")
    except ValueError:
        return data


_ESCAPES = {
    "url": _Escape(lambda data: quote(data, safe="").encode(), unquote_to_bytes),
    "json": _Escape(lambda data: json.dumps(to_text(data))[1:-1].encode(), _from_json),
    "xml": _Escape(
        lambda data: to_bytes(html.escape(to_text(data))), lambda data: to_bytes(html.unescape(to_text(data)))
    ),
    "shell": _Escape(
        lambda data: data.replace(b"'", b"'\"'\"'"), lambda data: re.sub(rb"""'(?:"'"|\\')'""", b"'", data)
    ),
    "crlf": _Escape(lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.replace(b"\r\n", b"\n")),
}
_ANY_CHARACTER = {"url": b"%%%02X", "json": b"\\u%04x"}
_ESCAPE_OR_LETTER = re.compile(rb"%..|\\u....|\\.|(\w)")
_MOST_ALIGNING = 26
_BINARY: dict[str, Callable[[bytes], bytes]] = {
    "base64": base64.b64encode,
    "hex": lambda data: data.hex().encode(),
    "HEX": lambda data: data.hex().upper().encode(),
    "utf16": lambda data: to_text(data).encode("utf-16-le", "replace"),
}


def encode(value: bytes, encoding: str) -> bytes:
    """Encode a value. A step that this release does not know is skipped."""
    steps = encoding.split(".")
    for number, step in enumerate(steps):
        if len(value) > _MAX_ENCODED:
            break
        if step in _ESCAPES:
            value = _ESCAPES[step].encode(value)
            if step in _ANY_CHARACTER:
                value = _aligned(value, _ANY_CHARACTER[step], steps[number + 1 :])
        elif step in _BINARY:
            value = _BINARY[step](value)
        elif inside := _INSIDE.fullmatch(step):
            value = _inside_base64(value, int(inside[2]), inside[3], inside[4])
            value = value.translate(_URL_SAFE) if inside[1] else value
        elif fit := _FIT.fullmatch(step):
            value = value[: int(fit[1])].ljust(int(fit[1]), value[-1:] if value[-1:].isalnum() else b"A")
    return value


def only_escapes(encoding: str) -> bool:
    """Whether an encoding leaves letters and digits as they are."""
    return not encoding or all(step in _ESCAPES for step in encoding.split("."))


def without_length(encoding: str) -> tuple[str, int | None]:
    """Split an encoding from the length that it ends with, if it has one."""
    rest, _, last = encoding.rpartition(".")
    return (rest, int(fit[1])) if (fit := _FIT.fullmatch(last)) else (encoding, None)


def decode_escapes(text: bytes, encoding: str) -> bytes:
    """Undo the escapes of an encoding."""
    for step in reversed(encoding.split(".")):
        text = _ESCAPES[step].decode(text) if step in _ESCAPES else text
    return text


def unescaped(text: bytes) -> tuple[bytes, str]:
    """Return the value that text from a URL, JSON or XML stands for, and its encoding."""
    steps: list[str] = []
    for step in ("xml", "json", "url", "url"):
        if step != "xml" or re.search(rb"&(?:amp|lt|gt|quot|apos|#\w+);", text):
            decoded = _ESCAPES[step].decode(text)
            if decoded != text and is_utf8(decoded):
                text = decoded
                steps.insert(0, step)
    return text, ".".join(steps)


def _aligned(value: bytes, escape: bytes, outer: list[str]) -> bytes:
    """Escape a few more letters, so that each layer of base64 still decodes after the value."""
    if _ends_as_recorded(len(value), outer):
        return value
    letters = (found.start() for found in _ESCAPE_OR_LETTER.finditer(value) if found[1])
    longer = value
    for at in islice(letters, _MOST_ALIGNING):
        longer = longer[: len(longer) - len(value) + at] + escape % value[at] + value[at + 1 :]
        if _ends_as_recorded(len(longer), outer):
            return longer
    return value


def _ends_as_recorded(length: int, steps: list[str]) -> bool:
    for step in steps:
        if step in ("hex", "HEX"):
            length *= 2
        elif (inside := _INSIDE.fullmatch(step)) and inside[4] is not None:
            start, end = int(inside[2]) * 8, (int(inside[2]) + length) * 8
            if -end % 6 != len(inside[4]):
                return False
            length = (end + 5) // 6 - start // 6
        else:
            break
    return True


def _inside_base64(value: bytes, offset: int, lead: str | None, tail: str | None) -> bytes:
    """Return the characters that a value affects, or without its neighbours' bits those that it decides."""
    before = int(lead or "0", 2).to_bytes(2)[2 - offset :]
    after = bytes([int((tail or "").ljust(8, "0"), 2)])
    whole = base64.b64encode(before + value + after)
    start, end = offset * 8, (offset + len(value)) * 8
    return whole[(start + 5) // 6 : end // 6] if lead is None else whole[start // 6 : (end + 5) // 6]


class Spelling:
    """A secret under one binary encoding, or none. It is found with any escapes on top of that."""

    def __init__(self, value: bytes, encoding: str) -> None:
        self.value = value
        self.encoding = encoding
        self.text = encode(value, encoding)
        #: Data that lacks this cannot hold the spelling.
        self.term = self.text
        if "utf16" not in encoding and is_utf8(self.text):
            self.term = max(_NEVER_ESCAPED.findall(self.text), key=len, default=self.text)

    def find(self, data: bytes) -> Iterator[tuple[int, int, str]]:
        """Yield the start, the end and the whole encoding of each occurrence."""
        start = data.find(self.text)
        while start >= 0:
            yield self._with_edges(data, start, start + len(self.text))
            start = data.find(self.text, start + len(self.text))
        if self.term != self.text:
            for found in self._escaped.finditer(data):
                if (text := self._without_next_escape(found[0])) != self.text:
                    start, end, encoding = self._with_edges(data, found.start(), found.start() + len(text))
                    yield start, end, f"{encoding}.{_escapes_between(self.text, text)}".lstrip(".")

    def _without_next_escape(self, found: bytes) -> bytes:
        """Each layer doubles a secret's last backslashes. Any more escape what follows, such as a quote."""
        own, written = (len(text) - len(text.rstrip(b"\\")) for text in (self.text, found))
        while 0 < own * 2 <= written:
            own *= 2
        return found[: len(found) - written + own]

    @cached_property
    def _escaped(self) -> re.Pattern[bytes]:
        parts = re.findall(r"[\w.-]+|\\+|(?s:.)", self.text.decode(), re.ASCII)
        return re.compile(b"".join(map(_any_escape_of, parts)))

    def _with_edges(self, data: bytes, start: int, end: int) -> tuple[int, int, str]:
        """Widen a match inside base64 over the two characters that the secret shares with its neighbours."""
        inner, _, outermost = self.encoding.rpartition(".")
        if not (inside := _INSIDE.fullmatch(outermost)):
            return start, end, self.encoding
        offset = int(inside[2])
        lead, tail = offset * 8 % 6, -(offset + len(encode(self.value, inner))) * 8 % 6
        first = _bits(data[start - 1 : start])[:lead]
        last = _bits(data[end : end + 1])[6 - tail :]
        is_escape = lead and (data.endswith(b"%", 0, max(0, start - 2)) or data.endswith(b"\\", 0, start - 1))
        if (len(first), len(last)) != (lead, tail) or is_escape:
            return start, end, self.encoding
        return start - bool(lead), end + bool(tail), f"{self.encoding}-{first}-{last}"


def spellings(value: bytes, *, nested: bool, shortest: int = _SHORTEST_IN_BINARY) -> list[Spelling]:
    """List the spellings of a secret. `nested` adds those that are encoded twice, which are many."""
    encodings = [""]
    if len(value) >= shortest:
        encodings += [*_BINARY, *_INSIDE_STEPS]
        if nested:
            encodings += map(".".join, product(("url", "json", *_INSIDE_STEPS[:3]), _INSIDE_STEPS))
    distinct: dict[bytes, Spelling] = {}
    for encoding in encodings:
        spelling = Spelling(value, encoding)
        distinct.setdefault(spelling.text, spelling)
    return list(distinct.values())


def _bits(character: bytes) -> str:
    number = _ALPHABET.find(character.translate(_STANDARD)) if character else -1
    return f"{number:06b}" if number >= 0 else ""


@lru_cache(maxsize=256)
def _any_escape_of(part: str) -> bytes:
    """Return a pattern for some plain characters, some backslashes, or one character that may be escaped."""
    raw = part.encode()
    if _NEVER_ESCAPED.fullmatch(raw):
        return re.escape(raw)
    if part.startswith("\\"):
        return _BACKSLASH + b"++"
    if part in " +":  # A form writes one as the other.
        return rb"(?>[ +]|%s2[0Bb]|%s{1,8}u002[Bb]|&#(?:43|x2[Bb]);)" % (_PERCENT, _BACKSLASH)
    code, units = ord(part), part.encode("utf-16-be")
    plain = b"(?i:%s)|%s" % (b"".join(_BEFORE_HEX + b"%02x" % byte for byte in raw), re.escape(raw))
    in_json = (_BACKSLASH + b"+").join(
        b"u" + units[at : at + 2].hex().encode() for at in range(0, len(units), 2)
    )
    name = "apos" if part == "'" else codepoint2name.get(code, "#")
    entity = rb"(?i:(?:#|%%23)(?:0*%d|x0*%x)|%s)" % (code, code, name.encode())
    in_xml = rb"(?:&|%%26|\\u0026)(?:amp;){0,2}%s(?:;|%%3[Bb])" % entity
    after_backslash = _LETTERS.get(part, in_xml + b"|" + plain)
    forms = [in_xml, rb"%s{1,8}(?:(?i:%s)|%s)" % (_BACKSLASH, in_json, after_backslash), plain]
    if part == "'":
        forms.insert(0, rb"""'(?:"'"|\\')'""")
    return b"%s(?>%s)" % (rb"\r?" if part == "\n" else b"", b"|".join(forms))


@lru_cache(maxsize=256)
def _escapes_between(text: bytes, escaped: bytes) -> str:
    """Return the shortest chain of escapes that explains how a text was written."""
    wanted = text.replace(b"+", b" ")
    reached = {escaped: ""}
    for _ in range(_MAX_ESCAPES):
        for (data, outer), (step, escape) in product(list(reached.items()), _ESCAPES.items()):
            decoded, encoding = escape.decode(data), f"{step}.{outer}".rstrip(".")
            if decoded.replace(b"+", b" ") == wanted:
                return encoding
            reached.setdefault(decoded, encoding)
    return "url"
