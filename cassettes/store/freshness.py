"""A fixture's status: one pure rule, shared by replay, the plugin and the audit."""

import datetime as dt
from fnmatch import fnmatchcase

from .._base.quantities import span
from .._base.text import shorten
from ..kinds import KINDS
from ..model import Cassette
from ..settings import Settings

#: The evidence for a date that fieldtape did not take itself, in words.
DATED_BY = {
    "recorded_at": "its recorded_at",
    "date_header": "a Date header",
    "body": "the model's answer",
    "git": "its last commit",
}


def status(cassette: Cassette, settings: Settings, now: dt.datetime) -> str:
    """One of "fresh", "claimed", "unverified", "stale", "edited" and "typed"."""
    if cassette.trust in ("edited", "typed") and not (cassette.claim and not cassette.claim.fault(now)):
        return cassette.trust
    if is_too_old(cassette.captured_at or now, _limit(cassette, settings), now):
        return "stale"
    return "claimed" if cassette.claim else "fresh" if cassette.is_verified else "unverified"


def max_age_of(path: str, name: str, settings: Settings) -> float:
    """A file's age limit: that of the longest pattern which fits its path or name, else the project's."""
    fitting = (
        pattern
        for pattern in settings.max_ages
        if any(
            fnmatchcase(each, pattern) or fnmatchcase(each, f"{pattern.rstrip('/')}/*")
            for each in (path, name)
        )
    )
    return settings.max_ages.get(max(fitting, key=len, default=""), settings.max_age)


def is_too_old(date: dt.datetime, max_age: float, now: dt.datetime) -> bool:
    """Whether something of this date is stale."""
    return (now - date).total_seconds() > max_age


def too_old(what: str, date: dt.datetime, source: str, max_age: float, now: dt.datetime) -> str:
    """Why something is stale, to follow its path in a sentence. `what` is how it came about."""
    age = span((now - date).total_seconds())
    return f"is stale: {what} {date:%Y-%m-%d} from {source}, {age} ago (max_age is {span(max_age)})"


def staleness(cassette: Cassette, settings: Settings, now: dt.datetime) -> str:
    """Why a cassette is stale. Among several interactions, it names the oldest."""
    what, source = "claimed" if cassette.claim else "captured", cassette.replaces
    if len(cassette.interactions) > 1 and not cassette.claim:
        number, oldest = min(enumerate(cassette.interactions), key=lambda pair: pair[1].captured_at)
        what = f"interaction {number} ({shorten(KINDS[oldest.kind].title(oldest.request), 80)}) was captured"
        source = oldest.source.label
    if basis := DATED_BY.get(cassette.date_source or ""):
        source += f" (going by {basis})"
    return too_old(what, cassette.captured_at or now, source, _limit(cassette, settings), now)


def dated(captured_at: dt.datetime, now: dt.datetime) -> str:
    """A capture date with its age: "2026-08-25 (2 days)"."""
    age = (now - captured_at).total_seconds()
    return f"{captured_at:%Y-%m-%d} ({span(age) if age >= 0 else 'in the future'})"


def _limit(cassette: Cassette, settings: Settings) -> float:
    if cassette.max_age is not None:
        return cassette.max_age
    return (
        max_age_of(settings.relative(cassette.path), cassette.name, settings)
        if settings.max_ages
        else settings.max_age
    )
