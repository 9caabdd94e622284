"""Group an audit's findings by cause, each group with one next step."""

from collections import Counter
from typing import NamedTuple

from ...cassettes._base.quantities import count
from ...cassettes._base.text import shell_word
from .languages import JAVASCRIPT
from .ledger import Finding, Fixture, Ledger, place


class _Cause(NamedTuple):
    noun: str
    #: What is the matter with them, in words that suit one and many.
    matter: str
    #: A step that serves all of them, where the findings' own steps serve one each.
    step: str = ""


_OBSERVE = "pytest --fieldtape-doubles; fieldtape capture doubles"
# `rewrite` would record the whole suite again.
_RECORD_DELETED = "delete those files, then run pytest --fieldtape-vcr --record-mode=once"
#: By rule, and by the sort of file where that changes what to do.
_CAUSES = {
    ("secret", ""): _Cause("cassette", "with a secret"),
    ("broken", "code"): _Cause("test file", "that cannot be parsed"),
    ("broken", ""): _Cause("cassette", "that cannot be read"),
    ("edited", ""): _Cause("cassette", "changed since capture"),
    ("unsigned", ""): _Cause("cassette", "that no allowed signer vouches for"),
    ("contradicted", ""): _Cause("double", "unlike the real answer"),
    ("stale", "captured"): _Cause("cassette", "too old, or overtaken", "fieldtape refresh --stale"),
    ("stale", "vcrpy"): _Cause("vcrpy cassette", "too old", _RECORD_DELETED),
    ("stale", "code"): _Cause("double", "checked too long ago"),
    ("stale", ""): _Cause("recording", "too old, and made by hand or by another tool"),
    ("typed", "code"): _Cause("double", "never held against the real thing", _OBSERVE),
    ("typed", "node"): _Cause("double", "in JavaScript or TypeScript, never captured"),
    ("typed", "observed"): _Cause("double", "seen in a run, and not yet confirmed"),
    ("typed", ""): _Cause("cassette", "with no seal and no claim"),
    ("pending", ""): _Cause("capture", "to accept or reject"),
    ("behind", ""): _Cause("cassette", "of an older minor version"),
    ("undated", ""): _Cause("recording", "with no date and no commit"),
    ("unread", ""): _Cause("test file", "not read"),
    ("orphan", ""): _Cause("cassette", "that no test uses"),
    ("uncovered", ""): _Cause("boundary call", "that no recording has met"),
}
_LONGEST_STEP = 220
_MANY = 5


class Item(NamedTuple):
    """A finding, with the ledger's row for its place if there is one."""

    finding: Finding
    fixture: Fixture | None

    @property
    def detail(self) -> str:
        """What the finding adds to its group's title and its row."""
        return self.finding.message if self.finding.detail is None else self.finding.detail


class Group(NamedTuple):
    """Findings with one cause, the worst first."""

    rule: str
    title: str
    items: list[Item]
    step: str
    #: Whether the step serves all the items, and not only the first.
    serves_all: bool
    #: How many of the first items are worth showing as examples.
    examples: int


def grouped(ledger: Ledger) -> list[Group]:
    """Group a sorted ledger's findings. The groups that fail the audit come first."""
    rows = {place(fixture): fixture for fixture in ledger.fixtures}
    by_cause: dict[tuple[str, str], list[Item]] = {}
    for finding in sorted(ledger.findings, key=lambda finding: finding.rule not in ledger.failing):
        item = Item(finding, rows.get(place(finding)))
        key = finding.rule, _sort_of(item)
        by_cause.setdefault(key if key in _CAUSES else (finding.rule, ""), []).append(item)
    return [_group(key[0], _CAUSES[key], items) for key, items in by_cause.items()]


def _sort_of(item: Item) -> str:
    if item.finding.is_observed:
        return "observed"
    if item.finding.rule == "typed" and item.finding.path.endswith(JAVASCRIPT):
        return "node"
    if item.finding.line or item.finding.path.endswith((".py", *JAVASCRIPT)):
        return "code"
    if not item.fixture:
        return ""
    return "captured" if item.fixture.date_source == "capture" else item.fixture.format


def _group(rule: str, cause: _Cause, items: list[Item]) -> Group:
    firsts, rest = _one_of_each(sorted(items, key=_age) if rule == "stale" else items, rule)
    items = firsts + rest
    # One of many alike cassettes stands for the others. A line of code is always worth a look.
    is_one_enough = rule in ("stale", "undated") and len(rest) >= _MANY and not items[0].finding.line
    examples = len(firsts) if is_one_enough else len(items)
    first = items[0].finding
    serves_all = bool(cause.step) or all(item.finding.fix == first.fix for item in items)
    step = cause.step or first.fix
    if len(step) > _LONGEST_STEP and rule != "contradicted":
        step, serves_all = f"fieldtape audit --verbose {shell_word(first.path)}", len(items) == 1
    title = f"{count(len(items), cause.noun)} {cause.matter}"
    return Group(rule, title, items, step, serves_all, examples)


def _age(item: Item) -> float:
    return item.fixture.captured_at.timestamp() if item.fixture and item.fixture.captured_at else 0


def _one_of_each(items: list[Item], rule: str) -> tuple[list[Item], list[Item]]:
    """Split findings into the first of each sort and the rest. Unless age counts, the commonest leads."""
    firsts: dict[object, Item] = {}
    rest: list[Item] = []
    for item in items:
        if firsts.setdefault(_likeness(item), item) is not item:
            rest.append(item)
    totals = Counter(() if rule == "stale" else map(_likeness, items))
    return sorted(firsts.values(), key=lambda item: -totals[_likeness(item)]), rest


def _likeness(item: Item) -> object:
    return item.detail, item.fixture.replaces if item.fixture else None
