"""Define the result of an audit: its fixtures, findings and boundary calls."""

import datetime as dt
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    """A kind of finding."""

    fails: bool
    description: str
    advice: str


#: The most serious first. `--fail-on` overrides `fails`.
RULES = {
    "secret": Rule(True, "A secret is left in a cassette", "Revoke the secret, and redact the cassette."),
    "broken": Rule(
        True, "A cassette or a test file cannot be read", "Restore the file, or capture it again."
    ),
    "edited": Rule(
        True, "A cassette no longer matches its seal", "Restore the cassette, or capture it again."
    ),
    "unsigned": Rule(
        True,
        "No allowed signer vouches for a cassette",
        "Review the cassette, and have an allowed signer sign it.",
    ),
    "contradicted": Rule(
        True,
        "The real thing answers in another shape than a typed double",
        "Make the double answer as the recording does.",
    ),
    "stale": Rule(
        True,
        "A fixture is too old, or the real thing has moved on",
        "Capture it again, as with fieldtape refresh.",
    ),
    "typed": Rule(
        True,
        "A fixture was never captured, and makes no claim",
        "Capture the real thing, or add a claim that names a source.",
    ),
    "pending": Rule(
        False, "A capture waits to be accepted or rejected", "Run fieldtape accept or fieldtape reject."
    ),
    "behind": Rule(
        False,
        "A newer minor version of the program has been captured",
        "Capture it again from the newer version.",
    ),
    "undated": Rule(False, "A fixture's date cannot be told", "Commit the file, or capture it again."),
    "unread": Rule(
        False,
        "A test file was not read in full: its language or syntax is unknown",
        "Look for its doubles yourself.",
    ),
    "orphan": Rule(False, "No test uses a cassette", "Use the cassette in a test, or delete it."),
    "uncovered": Rule(
        False,
        "The application crosses a boundary that no recording has met",
        "Record a test that makes this call.",
    ),
}
#: The most serious first.
STATUSES = (
    "broken",
    "edited",
    "contradicted",
    "stale",
    "typed",
    "unverified",
    "claimed",
    "confirmed",
    "fresh",
)


@dataclass(frozen=True, slots=True)
class Fixture:
    """A cassette or a double: what it replaces, and when it was captured."""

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
    #: Tells it from the file's other findings of this rule, and does not change when lines move.
    identity: str = ""
    #: The path and identity of each double that is part of this one. A baseline may list those instead.
    parts: tuple[tuple[str, str], ...] = ()
    #: For a contradiction: the call, what the double gave, and what the real thing gave.
    call: str | None = None
    typed: str | None = None
    real: str | None = None
    #: What the message adds to its rule and to its fixture's row. None stands for all of it.
    detail: str | None = None
    #: Whether a run has seen the double, so that observing it again is no next step.
    is_observed: bool = False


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
    #: The folder that paths are relative to.
    root: Path = Path()
    fixtures: list[Fixture] = field(default_factory=list[Fixture])
    findings: list[Finding] = field(default_factory=list[Finding])
    boundaries: list[Crossing] = field(default_factory=list[Crossing])
    #: The findings that a baseline excuses.
    baselined: list[Finding] = field(default_factory=list[Finding])
    #: The rules that fail this audit.
    failing: frozenset[str] = frozenset(name for name, rule in RULES.items() if rule.fails)

    @property
    def failed(self) -> bool:
        """Whether any finding fails the audit."""
        return any(finding.rule in self.failing for finding in self.findings)

    def sort(self) -> None:
        """Sort the findings and the fixtures, the most serious first."""
        rules = list(RULES)
        self.findings.sort(key=lambda item: (rules.index(item.rule), item.path, item.line or 0))
        self.fixtures.sort(key=lambda item: (STATUSES.index(item.status), item.path, item.line or 0))


def place(item: Fixture | Finding | Crossing) -> str:
    """Return an item's path, with its line if it has one."""
    return f"{item.path}:{item.line}" if item.line else item.path
