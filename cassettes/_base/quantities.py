"""Parse and format durations, sizes and dates."""

import datetime as dt
import re
from contextlib import suppress
from functools import lru_cache

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_DURATION_UNITS = {"sec": 1, "min": 60, "hr": 3600} | {
    spelling: seconds for unit, seconds in _SECONDS.items() for spelling in (unit[0], unit, unit + "s")
}
_SIZE_UNITS = {"": 1, "b": 1} | {
    letter + ending: base**power
    for power, letter in enumerate("kmg", 1)
    for ending, base in (("", 1024), ("ib", 1024), ("b", 1000))
}
_AMOUNT = re.compile(r"\s*(\d{1,12}(?:\.\d{1,9})?)\s*+([a-z]*)\s*", re.ASCII)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)(.*)")
_NAMED_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d-%b-%Y")


def _parse_amount(text: str, units: dict[str, int]) -> float | None:
    match = _AMOUNT.fullmatch(text.lower())
    return float(match[1]) * units[match[2]] if match and match[2] in units else None


def parse_duration(text: str) -> float:
    """Read "90d" or "12 hours" as seconds."""
    seconds = _parse_amount(text, _DURATION_UNITS)
    if seconds is None:
        raise ValueError(f'{text!r} is not a duration; write a number and s, m, h, d or w, as in "90d"')
    return seconds


def parse_size(text: str) -> int:
    """Read "64MiB" or "500 kB" as bytes."""
    size = _parse_amount(text, _SIZE_UNITS)
    if size is None or size < 1:
        raise ValueError(f'{text!r} is not a size; write a number and B, KiB, MiB or GiB, as in "64MiB"')
    return int(size)


@lru_cache(maxsize=256)
def parse_time(text: str) -> dt.datetime:
    """Parse a date, or a date and time, in any unambiguous format. The default zone is UTC."""
    try:
        moment = dt.datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_non_iso(text.strip())
    try:
        return moment.astimezone(dt.UTC) if moment.tzinfo else moment.replace(tzinfo=dt.UTC)
    except OverflowError:
        raise ValueError(f"{text!r} is out of range; write a date like 2026-08-25") from None


def _parse_non_iso(text: str) -> dt.datetime:
    if match := _YEAR_FIRST.fullmatch(text.upper()):
        year, month, day, rest = match.groups()
        with suppress(ValueError):
            return dt.datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}{rest.removesuffix(' UTC')}")
    for date_format in _NAMED_MONTH:
        with suppress(ValueError):
            return dt.datetime.strptime(text.replace(",", ""), date_format)
    raise ValueError(f"{text!r} is not a clear date; write the year first, as in 2026-08-25")


def stamp(moment: dt.datetime) -> str:
    """Format a UTC time as ISO 8601, as cassettes and JSON reports store it."""
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def count(number: int, noun: str) -> str:
    """Format a number with its noun, as in "1 byte" or "2,048 bytes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(seconds: float) -> str:
    """Format a duration for people, rounded down to its largest unit: "3 days"."""
    unit = next((unit for unit in ("day", "hour", "minute") if seconds >= _SECONDS[unit]), "second")
    return count(max(0, int(seconds // _SECONDS[unit])), unit)


def duration(seconds: float) -> str:
    """Format a duration so that `parse_duration` can read it: "90d"."""
    unit = next((unit for unit in ("day", "hour", "minute") if not seconds % _SECONDS[unit]), "second")
    return f"{seconds / _SECONDS[unit]:.12g}{unit[0]}"


def size(number: int) -> str:
    """Format a number of bytes in the largest unit that divides it."""
    for unit, factor in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if number % factor == 0:
            return f"{number // factor} {unit}"
    return count(number, "byte")
