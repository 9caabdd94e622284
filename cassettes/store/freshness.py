"""Decide whether a fixture is fresh or stale. Replay, the plugin and the audit share this rule."""

import datetime as dt
from fnmatch import fnmatchcase

from .._base.quantities import span
from .._base.text import shorten
from ..kinds import KINDS
from ..model import Cassette
from ..settings import Settings

#: The evidence for a date that fieldtape did not take itself, in words.
DATE_SOURCE_LABELS = {
    "recorded_at": "its recorded_at",
    "date_header": "a Date header",
    "body": "the model's answer",
    "messages": "a time in its messages",
    "git": "its last commit",
}


def status(cassette: Cassette, settings: Settings, now: dt.datetime) -> str:
    """Return "fresh", "claimed", "unverified", "stale", "edited" or "typed"."""
    if cassette.trust in ("edited", "typed") and (not cassette.claim or cassette.claim.fault(now)):
        return cassette.trust
    if is_too_old(cassette.captured_at or now, _max_age(cassette, settings), now):
        return "stale"
    if cassette.claim:
        return "claimed"
    return "fresh" if cassette.is_verified else "unverified"


def max_age_of(path: str, name: str, settings: Settings) -> float:
    """Return the age limit of the longest pattern that matches a path or name, else the project's."""
    for pattern in sorted(settings.max_ages, key=len, reverse=True):
        globs = (pattern, f"{pattern.rstrip('/')}/*")
        if any(fnmatchcase(path, glob) or fnmatchcase(name, glob) for glob in globs):
            return settings.max_ages[pattern]
    return settings.max_age


def is_too_old(date: dt.datetime, max_age: float, now: dt.datetime) -> bool:
    """Whether something of this date is stale."""
    return (now - date).total_seconds() > max_age


def too_old(what: str, date: dt.datetime, source: str, max_age: float, now: dt.datetime) -> str:
    """Build the "is stale: ..." phrase that follows a path. `what` is a verb, such as "captured"."""
    age = span((now - date).total_seconds())
    return f"is stale: {what} {date:%Y-%m-%d} from {source}, {age} ago (max_age is {span(max_age)})"


def staleness(cassette: Cassette, settings: Settings, now: dt.datetime) -> str:
    """Explain why a cassette is stale, naming its oldest interaction if it has several."""
    what = "claimed" if cassette.claim else "captured"
    source = cassette.replaces
    if len(cassette.interactions) > 1 and not cassette.claim:
        number, oldest = min(enumerate(cassette.interactions), key=lambda pair: pair[1].captured_at)
        what = f"interaction {number} ({shorten(KINDS[oldest.kind].title(oldest.request), 80)}) was captured"
        source = oldest.source.label
    if basis := DATE_SOURCE_LABELS.get(cassette.date_source or ""):
        source += f" (going by {basis})"
    return too_old(what, cassette.captured_at or now, source, _max_age(cassette, settings), now)


def dated(captured_at: dt.datetime, now: dt.datetime) -> str:
    """Format a capture date with its age, as in "2026-08-25 (2 days)"."""
    age = (now - captured_at).total_seconds()
    return f"{captured_at:%Y-%m-%d} ({span(age) if age >= 0 else 'in the future'})"


def _max_age(cassette: Cassette, settings: Settings) -> float:
    if cassette.max_age is not None:
        return cassette.max_age
    if not settings.max_ages:
        return settings.max_age
    return max_age_of(settings.relative(cassette.path), cassette.name, settings)
