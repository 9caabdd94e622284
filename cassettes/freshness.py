"""A cassette's status: one pure rule, shared by replay, the plugin and the audit."""

import datetime as dt

from .model import Cassette
from .quantities import span


def status(cassette: Cassette, max_age: float, now: dt.datetime) -> str:
    """One of "fresh", "stale", "edited" and "typed". A cassette's own `max_age` beats the project's."""
    if cassette.trust != "sealed":
        return cassette.trust
    return "stale" if _age(cassette, now) > _limit(cassette, max_age) else "fresh"


def staleness(cassette: Cassette, max_age: float, now: dt.datetime) -> str:
    """Why a cassette is stale, to follow its path in a sentence."""
    return (
        f"is stale: captured {cassette.captured_at or now:%Y-%m-%d} from {cassette.replaces}, "
        f"{span(_age(cassette, now))} ago (max_age is {span(_limit(cassette, max_age))})"
    )


def dated(captured_at: dt.datetime, now: dt.datetime) -> str:
    """A capture date with its age: "2026-08-25 (2 days)"."""
    age = (now - captured_at).total_seconds()
    return f"{captured_at:%Y-%m-%d} ({span(age) if age >= 0 else 'in the future'})"


def _age(cassette: Cassette, now: dt.datetime) -> float:
    return (now - cassette.captured_at).total_seconds() if cassette.captured_at else 0


def _limit(cassette: Cassette, max_age: float) -> float:
    return max_age if cassette.max_age is None else cassette.max_age
