"""What an audit finds."""

import datetime as dt
from dataclasses import dataclass, field
from typing import NamedTuple


class Rule(NamedTuple):
    """A kind of finding."""

    fails: bool
    means: str


#: The worst first. `fails` holds unless `--fail-on` says otherwise.
RULES = {
    "secret": Rule(True, "A secret is left in a cassette"),
    "broken": Rule(True, "A cassette or a test file cannot be read"),
    "edited": Rule(True, "A cassette no longer matches its seal"),
    "unsigned": Rule(True, "No allowed signer vouches for a cassette"),
    "stale": Rule(True, "A fixture is too old, or the real thing has moved on"),
    "typed": Rule(True, "A fixture was never captured, and makes no claim"),
    "pending": Rule(False, "A capture waits to be accepted or rejected"),
    "behind": Rule(False, "A newer minor version of the program has been captured"),
    "undated": Rule(False, "A fixture's date cannot be told"),
    "orphan": Rule(False, "No test uses a cassette"),
    "uncovered": Rule(False, "The application crosses a boundary that no recording has met"),
}
#: The worst first.
STATUSES = ("broken", "edited", "stale", "typed", "unverified", "claimed", "fresh")


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that needs attention, and what to do about it. The message follows the path in a sentence."""

    rule: str
    path: str
    message: str
    fix: str
    line: int | None = None
    #: What tells it from others of its rule in its file, however the lines move.
    identity: str = ""


@dataclass(frozen=True, slots=True)
class Crossing:
    """A place where the application starts a process, or calls HTTP or a model."""

    path: str
    line: int
    kind: str
    calls: str
    covered: bool


@dataclass
class Ledger:
    """The result of an audit."""

    as_of: dt.datetime
    fixtures: list[Fixture] = field(default_factory=list[Fixture])
    findings: list[Finding] = field(default_factory=list[Finding])
    boundaries: list[Crossing] = field(default_factory=list[Crossing])
    #: The findings that a baseline excuses.
    baselined: list[Finding] = field(default_factory=list[Finding])
    #: The rules that fail this audit.
    failing: frozenset[str] = frozenset(rule for rule, each in RULES.items() if each.fails)

    @property
    def failed(self) -> bool:
        """Whether any finding fails the audit."""
        return any(finding.rule in self.failing for finding in self.findings)

    def sort(self) -> None:
        """Put the worst first."""
        rules = list(RULES)
        self.findings.sort(key=lambda each: (rules.index(each.rule), each.path, each.line or 0))
        self.fixtures.sort(key=lambda each: (STATUSES.index(each.status), each.path, each.line or 0))


def place(item: Fixture | Finding | Crossing) -> str:
    """A path, with its line if it has one."""
    return f"{item.path}:{item.line}" if item.line else item.path
