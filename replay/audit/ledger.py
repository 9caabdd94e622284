"""What an audit finds."""

import datetime as dt
from dataclasses import dataclass, field

#: Each rule, and whether it fails the audit unless `--fail-on` says otherwise.
RULES = {"broken": True, "edited": True, "typed": True, "stale": True, "pending": False}


@dataclass(frozen=True)
class Fixture:
    """One double: what it replaces, and when it was captured."""

    path: str
    name: str
    status: str
    replaces: str | None = None
    captured_at: dt.datetime | None = None
    date_source: str | None = None
    interactions: int = 0
    line: int | None = None
    format: str = "fieldtape"


@dataclass(frozen=True)
class Finding:
    """Something that needs attention, and what to do about it."""

    rule: str
    path: str
    message: str
    fix: str
    line: int | None = None


@dataclass
class Ledger:
    """The result of an audit."""

    as_of: dt.datetime
    fixtures: list[Fixture] = field(default_factory=list[Fixture])
    findings: list[Finding] = field(default_factory=list[Finding])
