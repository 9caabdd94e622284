"""The sorts of value that a run makes: where one may stand in a text, and how to tell that this run made it.

A value counts as made only on evidence. The bytes of an id were drawn here, a time is what a clock showed,
and a pid is that of a live process. A port and an SDK's field have none, and count unless the source has
them.
"""

import base64
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from ...cassettes._base import this_run
from . import project_source, spellings
from .clocks import Clocks

Places = Iterator[tuple[int, bytes]]

_HEX = re.compile(
    rb"(?i)(?<![\da-f])(?:[\da-f]{8,11}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{6,128}+(?![\da-f]))"
)
_TOKEN = re.compile(rb"(?<![\w-])[\w-]{11,120}+(?![\w-])")
_NAME = re.compile(rb"(?<![a-z\d_])[a-z\d_]{8,120}+(?![a-z\d_])")
_WORD = re.compile(rb"(?<![A-Za-z\d])([A-Za-z\d]{5,64}+)(?![A-Za-z\d])")
_NUMBER = re.compile(rb"(?<!\d)([3-6]\d{4})(?!\d)")
_PID = re.compile(rb"(?<!\d)(?<!\d[.:])([1-9]\d{0,6})(?!\d|:\d\d)")
_PORT = re.compile(
    rb"""(?i)(?:(?:localhost|127\.0\.0\.\d|0\.0\.0\.0|::1\]?)(?::|%3A|["',\s\0]{1,4})"""
    rb"""|(?:port|-p)[\\"'=:\s\0]{1,6})([3-6]\d{4})(?!\d)"""
)
#: The fields that SDKs fill with something random, or with a digest of that.
_FIELD = re.compile(rb'"(?:prompt_cache_key)": ?"(\w[\w:.-]{7,199})"')
_ESCAPE = re.compile(rb"\\u[\da-fA-F]{4}")
_NAME_LENGTH, _LONGEST_PREFIX = 8, 3
_FIRST_PICKED_PORT = 32768
_SECONDS_FROM_1582 = 12_219_292_800


@dataclass(frozen=True)
class Sort:
    """One sort of value."""

    #: Yields whatever may be such a value in a text, with its position.
    search: Callable[[bytes], Places]
    #: Returns a pattern for the values that are spelled like a given one.
    pattern_like: Callable[[bytes], bytes]
    is_made: Callable[[bytes, Clocks], bool]
    #: It names something, so two recorded values stand for two of this run.
    is_identity: bool = True
    #: Takes the place of `search` for values that are not known yet, if only their context shows them.
    search_new: Callable[[bytes], Places] | None = None

    def find(self, text: bytes, *, new: bool = False) -> Places:
        """Yield whatever may be such a value in a text, with its position."""
        if b"\\u" in text:  # The digits of a JSON escape are no part of what follows.
            text = _ESCAPE.sub(b" " * 6, text)
        return ((new and self.search_new) or self.search)(text)


def _groups(pattern: re.Pattern[bytes]) -> Callable[[bytes], Places]:
    return lambda text: ((found.start(1), found[1]) for found in pattern.finditer(text))


def _find_ids(text: bytes) -> Places:
    for found in _HEX.finditer(text):
        for skipped in range(_LONGEST_PREFIX + 1):  # It may follow a word such as "job", or "%2F".
            yield found.start() + skipped, found[0][skipped:]


def _find_tokens(text: bytes) -> Places:
    for found in _TOKEN.finditer(text):
        prefixes = [each.end() for each in re.finditer(rb"[_-]", found[0])][:_LONGEST_PREFIX]
        yield from ((found.start() + skipped, found[0][skipped:]) for skipped in (0, *prefixes))


def _find_names(text: bytes) -> Places:
    for found in _NAME.finditer(text):
        for at in range(found.start(), found.end() - _NAME_LENGTH + 1):
            yield at, text[at : at + _NAME_LENGTH]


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
    if len(digits) < 2 * this_run.KEY_SIZE:
        return False
    for drawn in this_run.draws.get(bytes.fromhex(digits[: 2 * this_run.KEY_SIZE].decode()), ()):
        if _without_version(drawn.hex().encode()).startswith(_without_version(digits)):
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


def _is_made_token(text: bytes, _: Clocks) -> bool:
    drawn = this_run.draws.get(base64.urlsafe_b64decode(text[:4]), ()) if len(text) > 8 else ()
    return any(base64.urlsafe_b64encode(each).startswith(text) for each in drawn)


def _is_own_pid(text: bytes, _: Clocks) -> bool:
    return int(text) == os.getpid() or int(text) in this_run.node_pids


def _is_child(text: bytes, _: Clocks) -> bool:
    try:
        os.waitid(os.P_PID, int(text), os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except (OSError, AttributeError):
        return False
    return True


def _is_picked_port(text: bytes, _: Clocks) -> bool:
    return _FIRST_PICKED_PORT <= int(text) < 2**16 and not project_source.has(text)


def listens_on(port: int) -> bool:
    """Whether this process has a server on a port, as far as the system tells."""
    if port in this_run.ports:
        return True
    inodes: list[bytes] = []
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        inodes += re.findall(rb":%04X 0+:0000 0A(?: +\S+){5} +(\d+)" % port, project_source.read(table))
    for name in os.listdir(b"/proc/self/fd") if inodes else ():
        with suppress(OSError):
            if os.readlink(b"/proc/self/fd/" + name)[len("socket:[") : -1] in inodes:
                return True
    return False


def _is_reading(text: bytes, clocks: Clocks) -> bool:
    return any(map(clocks.shifts, spellings.read(text)))


SORTS = {
    "time": Sort(_find_times, spellings.pattern_like, _is_reading, is_identity=False),
    "id": Sort(_find_ids, _pattern_like_id, _is_made_id),
    "token": Sort(_find_tokens, lambda text: rb"[\w-]{%d}" % len(text), _is_made_token),
    "name": Sort(_find_names, lambda _: rb"[a-z\d_]{8}", lambda text, _: text in this_run.names),
    "word": Sort(
        _groups(_WORD),
        lambda _: rb"[A-Za-z\d]{5,64}",
        lambda text, _: text in this_run.words,
        search_new=_find_new_words,
    ),
    "pid": Sort(_groups(_PID), lambda _: rb"\d{1,7}", _is_own_pid, is_identity=False),
    "child": Sort(_groups(_PID), lambda _: rb"\d{1,7}", _is_child),
    "port": Sort(_groups(_NUMBER), lambda _: rb"\d{5}", _is_picked_port, search_new=_groups(_PORT)),
    "field": Sort(
        _groups(_FIELD),
        lambda _: rb"[\w:.-]+",
        lambda text, _: not project_source.has(text),
        is_identity=False,
    ),
}
