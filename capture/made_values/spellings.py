"""Find dates and times in text, in any usual spelling, and read them."""

import re
from calendar import timegm
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

DAY = 86400

_MONTHS = b"January February March April May June July August September October November December".split()
_WEEKDAYS = b"Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()


def _names(names: list[bytes]) -> bytes:
    return rb"(?:%s)(?![a-z])" % b"|".join([*names, *(name[:3] for name in names)])


_PARTS = {
    b"year": rb"(?P<year>20\d\d)",
    b"month": rb"(?P<month>1[0-2]|0?[1-9])",
    b"day": rb"(?P<day>[12]\d|3[01]|0?[1-9])",
    b"packed": rb"(?P<month>1[0-2]|0[1-9])(?P<day>[0-3]\d)",
    b"Month": rb"(?P<month>%s)" % _names(_MONTHS),
    b"Weekday": rb"(?:%s,? )?" % _names(_WEEKDAYS),
    b"th": rb"(?:st|nd|rd|th)?",
    b"at": rb"(?:[T_:-]|,? (?:at |- )?)",
    b"time": rb"(?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d)(?:\.\d{1,9}|,\d{3})?)?"
    rb"(?: ?(?P<half>[AP]M|[ap]m)(?![A-Za-z]))?",
    b"file_time": rb"(?!20\d\d[-/._][01]?\d[-/._]\d)"  # That is a second date.
    rb"(?P<hour>[012]\d)[-_.]?(?P<minute>[0-5]\d)"
    rb"(?:[-_.]?(?P<second>[0-6]\d)(?:[-._]?\d{6}|\.?\d{3})?)?Z?",
    b"abbreviation": rb"(?: (?:UTC|[A-Z]{2,3}T)(?![A-Za-z]))?",
    b"offset": rb"(?: ?(?P<zone>Z(?![A-Za-z])|[+-][01]\d:?(?:00|30|45)))?",
}
_DATES = (
    rb"{year}[-/._]{month}[-/._]{day}",
    rb"{year}{packed}",
    rb"(?P<day>\d\d?)[-/.](?P<either>\d\d?)[-/.]{year}",
    rb"(?P<day>\d\d)/(?P<either>\d\d)/(?P<year>\d\d)",
    rb"{day}{th}(?: of |[-/ ]){Month},?[-/ ]{year}",
    rb"{Month} {1,2}{day}{th},? {year}",
)
#: The first that fits counts, so the longer come first.
_SPELLINGS = (
    *(rb"{Weekday}%s{at}{time}{abbreviation}{offset}" % date for date in _DATES),
    *(rb"%s[-T_ ]?{file_time}" % date for date in _DATES[:2]),
    rb"{Weekday}{Month} {1,2}{day} {time}{abbreviation} {year}{offset}",  # ctime, git and `date`
    *(rb"{Weekday}" + date for date in _DATES),
    rb"(?P<epoch>[12]\d{9})(?:\d{3}){0,3}(?:\.\d{1,9})?",
    rb"{time}{abbreviation}{offset}",
    rb"{Month},? {year}",
    rb"{Weekday}{Month} {1,2}{day}{th}",
    rb"{Weekday}{day}{th} {Month}",
    rb"{year}[-/](?P<month>1[0-2]|0[1-9])",
    rb"(?P<weekday>%s)" % _names(_WEEKDAYS),
    rb"(?<![A-Za-z])(?<!\d[.-]){year}(?![A-Za-z]|-\d)",
    rb"(?<!\d\.)(?P<six>[0-3]\d[0-5]\d[0-5]\d)",  # %y%m%d or %H%M%S
)
_PIECE = re.compile(
    rb"(?P<seconds>:\d\d:\d\d|\A\d{10,})(?:[.,]\d+)?|(?P<zone>(?<=:\d\d)Z|[+-]\d\d:?\d\d\Z)"
    rb"|(?P<digits>\d+)|(?P<word>[A-Za-z]{2,})| +|."
)


class Reading(NamedTuple):
    """What a date or a time says. None stands for what it leaves out."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    #: The seconds since midnight.
    time: int | None = None
    #: For how many seconds a clock shows it.
    lasts: int = DAY
    #: The seconds by which it is ahead of UTC.
    zone: int | None = None

    @property
    def start(self) -> int | None:
        """When a clock in UTC begins to show it, if it has a whole date."""
        if not (self.year and self.month and self.day):
            return None
        return timegm((self.year, self.month, self.day, 0, 0, self.time or 0))


def _expanded(spelling: bytes) -> bytes:
    return re.sub(rb"\{([A-Za-z_]+)\}", lambda part: _PARTS[part[1]], spelling) + rb"(?!\d)"


@lru_cache
def _any_of(spellings: tuple[bytes, ...]) -> re.Pattern[bytes]:
    unnamed = (re.sub(rb"\?P<\w+>", b"?:", _expanded(spelling)) for spelling in spellings)
    return re.compile(rb"(?=[\dADFJMNOSTW])(?<!\d)(?:%s)" % b"|".join(b"(%s)" % each for each in unnamed))


def find(text: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each date and time with its position."""
    return ((found.start(), found[0]) for found in _any_of(_SPELLINGS).finditer(text))


def date_in(text: bytes) -> bytes | None:
    """Return the date with which a longer reading begins."""
    found = _any_of(_DATES).match(text)
    return found[0] if found and found[0] != text else None


@lru_cache(maxsize=1024)
def read(text: bytes) -> tuple[Reading, ...]:
    """Return what a date or a time may mean: 01/02/2027 means two days."""
    if not (found := _any_of(_SPELLINGS).fullmatch(text)):
        return ()
    named = re.fullmatch(_expanded(_SPELLINGS[(found.lastindex or 1) - 1]), text)
    parts = {name: part for name, part in named.groupdict().items() if part} if named else {}
    if "epoch" in parts:
        return (at_epoch(int(parts["epoch"])),)
    if "weekday" in parts:
        return (Reading(weekday=[name[:3] for name in _WEEKDAYS].index(parts["weekday"][:3])),)
    if six := parts.get("six"):
        one, two, three = int(six[:2]), int(six[2:4]), int(six[4:])
        time_of_day = Reading(time=one * 3600 + two * 60 + three, lasts=1)
        return (time_of_day, Reading(2000 + one, two, three)) if 0 < two <= 12 and three else (time_of_day,)
    year, month, day = (_number(parts.get(name)) for name in ("year", "month", "day"))
    reading = Reading(year and 2000 + year % 100, month, day)
    if "hour" in parts:
        hour = int(parts["hour"])
        if half := parts.get("half"):
            hour = hour % 12 + (12 if half.upper() == b"PM" else 0)
        time = hour * 3600 + int(parts["minute"]) * 60 + int(parts.get("second", 0))
        reading = reading._replace(time=time, lasts=1 if "second" in parts else 60, zone=_zone(parts))
    if other := _number(parts.get("either")):
        orders = ((one, two) for one, two in ((other, day), (day, other)) if one and one <= 12)
        return tuple(reading._replace(month=one, day=two) for one, two in orders)
    return (reading,)


def at_epoch(seconds: int) -> Reading:
    """Return the reading for some seconds since 1970."""
    return Reading(1970, 1, 1, time=seconds, lasts=1, zone=0)


def _number(part: bytes | None) -> int | None:
    if part is None or part.isdigit():
        return int(part) if part else None
    return [name[:3] for name in _MONTHS].index(part[:3]) + 1


def _zone(parts: dict[str, bytes]) -> int | None:
    if (zone := parts.get("zone")) is None or zone == b"Z":
        return 0 if zone else None
    return (int(zone[1:3]) * 3600 + int(zone[-2:]) * 60) * (-1 if zone.startswith(b"-") else 1)


def pattern_like(text: bytes) -> bytes:
    """Return a pattern for any date or time that is spelled like this one."""

    def widen(piece: re.Match[bytes]) -> bytes:
        if seconds := piece["seconds"]:  # `isoformat` leaves out a fraction of 0.
            fraction = rb",\d{3}" if b"," in piece[0] else rb"(?:\.\d{1,9})?"
            return re.sub(rb"\d", rb"\\d", seconds) + fraction
        if piece["zone"]:
            return rb"(?:Z|[+-]\d\d:?\d\d)"
        if digits := piece["digits"]:
            return rb"\d\d?" if len(digits) <= 2 else rb"\d{%d}" % len(digits)
        if piece["word"]:
            return rb"[A-Za-z]{2,9}"
        return b" {1,2}" if piece[0].isspace() else re.escape(piece[0])

    return _PIECE.sub(widen, text)
