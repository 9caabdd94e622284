"""Text on its way in from saved files, and on its way out to a terminal or a shell."""

import codecs
import difflib
import re
import shlex
from collections.abc import Iterable
from typing import AnyStr

# Controls, invisible direction overrides, and the surrogates that stand for bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def to_bytes(text: str) -> bytes:
    """Encode text, giving back any bytes that `to_text` could not decode."""
    return text.encode("utf-8", "surrogateescape")


def to_text(data: bytes) -> str:
    """Decode any bytes without loss."""
    return data.decode("utf-8", "surrogateescape")


def is_utf8(data: bytes) -> bool:
    """Whether bytes are text. It tries them in parts, since one emoji makes a text four times as large."""
    if data.isascii():
        return True
    decode = codecs.getincrementaldecoder("utf-8")().decode
    try:
        for start in range(0, len(data), 2**20):
            decode(data[start : start + 2**20], start + 2**20 >= len(data))
    except UnicodeDecodeError:
        return False
    return True


def as_utf8(saved: bytes) -> bytes:
    """A file's content without its byte order mark, and in UTF-8 if Windows saved it as UTF-16."""
    if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return saved.decode("utf-16", "replace").encode()
    return saved.removeprefix(codecs.BOM_UTF8)


def _escape(character: str) -> str:
    code = ord(character)
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return _NAMED.get(character) or f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}"


def printable(text: str, keep: str = "") -> str:
    """Spell out whatever could drive a terminal, except the characters in `keep`."""
    return _UNPRINTABLE.sub(lambda found: found[0] if found[0] in keep else _escape(found[0]), text)


def shell_word(text: str) -> str:
    """Quote one word so that it is safe both to print and to paste into a shell."""
    if not _UNPRINTABLE.search(text):
        return shlex.quote(text)
    return "$'" + printable(text.replace("\\", "\\\\").replace("'", "\\'")) + "'"


def shell_line(words: Iterable[str]) -> str:
    """Quote a command."""
    return " ".join(map(shell_word, words))


def shorten(text: str, width: int) -> str:
    """Cut text to a width, marking the cut."""
    return text if len(text) <= width else text[: width - 3] + "..."


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or nothing."""
    near = difflib.get_close_matches(word, list(known), 1)
    return f" Did you mean {near[0]!r}?" if near else ""


def compile_pattern(written: AnyStr) -> re.Pattern[AnyStr]:
    """Compile a regular expression that a user wrote. Whatever is wrong with it raises `re.error`."""
    try:
        return re.compile(written)
    except (OverflowError, RecursionError) as error:
        raise re.error(str(error), written) from None
