"""The sorts of value that a run makes: where one may stand in a text, and how to tell that this run made it.

A value counts as made only on evidence. The bytes of an id were drawn here, a time is what a clock showed,
and a pid is that of a live process. An SDK's field has none, and counts unless the source has it.
"""

import os
import re
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from ...cassettes._base.runtime import this_run
from . import drawn, ports, project_source, spellings
from .clocks import Clocks

Places = Iterator[tuple[int, bytes]]

_HEX = re.compile(
    rb"(?i)(?<![\da-f])(?:[\da-f]{8,11}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{6,128}+(?![\da-f]))"
)
_NAME = re.compile(rb"(?<![a-z\d_])[a-z\d_]{8,120}+(?![a-z\d_])")
_WORD = re.compile(rb"(?<![A-Za-z\d])([A-Za-z\d]{5,64}+)(?![A-Za-z\d])")
_HIGH_PORT = re.compile(rb"(?<!\d)([3-6]\d{4})(?!\d)")
_NUMBER = re.compile(rb"(?<!\d)(?<!\d\.)(\d{2,40}+)(?!\d)")
_ULID = re.compile(rb"(?<![\dA-Z])(0[\dA-HJKMNP-TV-Z]{25})(?![\dA-Z])")
_ULID_DIGITS = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_PID = re.compile(rb"(?<!\d)(?<!\d[.:])([1-9]\d{0,6})(?!\d|:\d\d)")
_PORT = re.compile(
    rb"""(?i)(?:(?:localhost|127\.0\.0\.\d|0\.0\.0\.0|::1\]?)(?::|%3A|["',\s\0]{1,4})"""
    rb"""|(?:port|-p)[\\"'=:\s\0]{1,6})([3-6]\d{4})(?!\d)"""
)
#: The fields that SDKs fill with something random, or with a digest of that.
_FIELD = re.compile(rb'"(?:prompt_cache_key)": ?"(\w[\w:.-]{7,199})"')
_ESCAPE = re.compile(rb"\\u[\da-fA-F]{4}")
_NAME_LENGTH, _LONGEST_PREFIX = 8, 3
_SECONDS_FROM_1582 = 12_219_292_800


@dataclass(frozen=True)
class Sort:
    """One sort of value."""

    #: Yields whatever may be such a value in a text, with its position. None if any part of a word may be.
    search: Callable[[bytes], Places] | None
    #: Returns a pattern for the values that are spelled like a given one.
    pattern_like: Callable[[bytes], bytes]
    is_made: Callable[[bytes, Clocks], bool]
    #: It names something, so two recorded values stand for two of this run.
    is_identity: bool = True
    #: Takes the place of `search` for values that are not known yet, if only their context shows them.
    search_new: Callable[[bytes], Places] | None = None

    def find(self, text: bytes, lengths: Collection[int] = (), *, new: bool = False) -> Places:
        """Yield whatever may be such a value in a text. `lengths` are those of the known tokens."""
        if b"\\u" in text:  # The digits of a JSON escape are no part of what follows.
            text = _ESCAPE.sub(b" " * 6, text)
        search = (new and self.search_new) or self.search
        return search(text) if search else _parts(drawn.WORD, text, lengths)


def _groups(pattern: re.Pattern[bytes]) -> Callable[[bytes], Places]:
    return lambda text: ((found.start(1), found[1]) for found in pattern.finditer(text))


def _find_ids(text: bytes) -> Places:
    for found in _HEX.finditer(text):
        for skipped in range(_LONGEST_PREFIX + 1):  # It may follow a word such as "job", or "%2F".
            yield found.start() + skipped, found[0][skipped:]


def _parts(words: re.Pattern[bytes], text: bytes, lengths: Collection[int]) -> Places:
    for word in words.finditer(text):
        for length in lengths:
            yield from ((at, text[at : at + length]) for at in range(word.start(), word.end() - length + 1))


def _find_new_words(text: bytes) -> Places:
    return _groups(_WORD)(text if this_run.words else b"")


def _find_times(text: bytes) -> Places:
    for at, found in spellings.find(text):
        yield at, found
        if date := spellings.date_in(found):  # What follows today's date may be typed, or be a pid.
            yield at, date


def _pattern_like_id(text: bytes) -> bytes:
    return b"-".join(rb"[\da-fA-F]{%d}" % len(part) for part in text.split(b"-"))


def _is_made_id(text: bytes, clocks: Clocks) -> bool:
    digits = hex_digits(text)
    if len(digits) < drawn.SHORTEST:
        return False
    if any(
        _without_version(each).startswith(_without_version(digits)) for each in drawn.hex_digits.like(digits)
    ):
        return True
    if (seconds := _time_in_uuid(digits)) is not None:
        return clocks.showed(spellings.at_epoch(seconds))
    return len(digits) == 32 and digits in project_source.early_uuids()


def hex_digits(text: bytes) -> bytes:
    """Return what all spellings of an id have in common."""
    return text.replace(b"-", b"").lower()


def _without_version(digits: bytes) -> bytes:
    return digits[:12] + digits[13:16] + digits[17:]


def _time_in_uuid(digits: bytes) -> int | None:
    """Return the seconds since 1970 at which a UUID of version 1, 6 or 7 was made."""
    if not re.fullmatch(rb"[\da-f]{12}[167][\da-f]{3}[89ab][\da-f]{15}", digits):
        return None
    if digits[12:13] == b"7":
        return int(digits[:12], 16) // 1000
    ticks = (
        digits[13:16] + digits[8:12] + digits[:8] if digits[12:13] == b"1" else digits[:12] + digits[13:16]
    )
    return int(ticks, 16) // 10**7 - _SECONDS_FROM_1582


def _is_made_ulid(text: bytes, clocks: Clocks) -> bool:
    milliseconds = sum(_ULID_DIGITS.find(digit) << 5 * place for place, digit in enumerate(text[9::-1]))
    return clocks.showed(spellings.at_epoch(milliseconds // 1000))


def _is_made_number(text: bytes, _: Clocks) -> bool:
    return drawn.is_number(text) or int(text) == threading.get_ident()


def _is_own_pid(text: bytes, _: Clocks) -> bool:
    return int(text) == os.getpid() or int(text) in this_run.node_pids


def _is_child(text: bytes, _: Clocks) -> bool:
    try:
        os.waitid(os.P_PID, int(text), os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (OSError, AttributeError):
        return False
    return True


def _is_reading(text: bytes, clocks: Clocks) -> bool:
    return any(map(clocks.shifts, spellings.read(text)))


SORTS = {
    "time": Sort(_find_times, spellings.pattern_like, _is_reading, is_identity=False),
    "id": Sort(_find_ids, _pattern_like_id, _is_made_id),
    "word": Sort(
        _groups(_WORD),
        lambda _: rb"[A-Za-z\d]{5,64}",
        lambda text, _: text in this_run.words,
        search_new=_find_new_words,
    ),
    "ulid": Sort(_groups(_ULID), lambda _: rb"[\dA-Z]{26}", _is_made_ulid),
    "name": Sort(
        lambda text: _parts(_NAME, text, [_NAME_LENGTH]),
        lambda _: rb"[a-z\d_]{8}",
        lambda text, _: text in this_run.names,
    ),
    "pid": Sort(_groups(_PID), lambda _: rb"\d{1,7}", _is_own_pid, is_identity=False),
    "child": Sort(_groups(_PID), lambda _: rb"\d{1,7}", _is_child),
    "port": Sort(
        _groups(_HIGH_PORT),
        lambda _: rb"\d{5}",
        lambda text, _: ports.is_picked(text),
        search_new=_groups(_PORT),
    ),
    "number": Sort(_groups(_NUMBER), lambda _: rb"\d{1,40}", _is_made_number),
    "token": Sort(
        None,
        lambda text: rb"[\w+/-]{%d}" % len(text),
        lambda text, _: drawn.is_token(text),
        search_new=drawn.find_tokens,
    ),
    "field": Sort(
        _groups(_FIELD),
        lambda _: rb"[\w:.-]+",
        lambda text, _: not project_source.has(text),
        is_identity=False,
    ),
}
