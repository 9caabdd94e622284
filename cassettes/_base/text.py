"""Convert between bytes and text, and make text safe to print or to paste into a shell."""

import codecs
import difflib
import re
import shlex
from collections.abc import Iterable, Sequence
from typing import AnyStr

# Controls, invisible direction overrides, and the surrogates that stand for bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CHUNK_SIZE = 2**20
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def to_bytes(text: str) -> bytes:
    """Encode text, restoring any bytes that `to_text` could not decode."""
    return text.encode("utf-8", "surrogateescape")


def to_text(data: bytes) -> str:
    """Decode any bytes without loss."""
    return data.decode("utf-8", "surrogateescape")


def is_utf8(data: bytes) -> bool:
    """Whether bytes are valid UTF-8. Decoding in chunks matters: one emoji quadruples a string's memory."""
    chunks = (data[start : start + _CHUNK_SIZE] for start in range(0, len(data), _CHUNK_SIZE))
    try:
        return data.isascii() or all(codecs.iterdecode(chunks, "utf-8"))
    except UnicodeDecodeError:
        return False


def as_utf8(saved: bytes) -> bytes:
    """Strip a file's byte order mark. If the mark is that of UTF-16, convert the content to UTF-8."""
    if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return saved.decode("utf-16", "replace").encode()
    return saved.removeprefix(codecs.BOM_UTF8)


def _escape(character: str) -> str:
    code = ord(character)
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:  # That range holds the bytes that `to_text` could not decode.
        return _SHORT_ESCAPES.get(character) or f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}"


def printable(text: str, keep: str = "") -> str:
    """Escape the characters that could control a terminal, except those in `keep`."""
    return _UNPRINTABLE.sub(lambda match: match[0] if match[0] in keep else _escape(match[0]), text)


def shell_word(text: str) -> str:
    """Quote one word so that it is safe both to print and to paste into a shell."""
    if not _UNPRINTABLE.search(text):
        return shlex.quote(text)
    return "$'" + printable(text.replace("\\", "\\\\").replace("'", "\\'")) + "'"


def shell_line(words: Iterable[str]) -> str:
    """Quote a command."""
    return " ".join(map(shell_word, words))


def shorten(text: str, width: int) -> str:
    """Truncate text to a width, ending it with "..." if it was longer."""
    return text if len(text) <= width else text[: width - 3] + "..."


def listed(names: Sequence[str], most: int) -> str:
    """Join the first few names, and count the rest: "a, b and 3 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return a "Did you mean" sentence for the closest known word, or "" if none is close."""
    matches = difflib.get_close_matches(word, list(known), 1)
    return f" Did you mean {matches[0]!r}?" if matches else ""


def compile_pattern(pattern: AnyStr) -> re.Pattern[AnyStr]:
    """Compile a user's regular expression. Every failure is raised as `re.error`."""
    try:
        return re.compile(pattern)
    except (OverflowError, RecursionError) as error:
        raise re.error(str(error), pattern) from None
