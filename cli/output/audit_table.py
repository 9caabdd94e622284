"""Print the audit for a terminal: every row of a small project, and groups by cause for a large one."""

from collections import Counter
from collections.abc import Iterator

from ...cassettes._base.quantities import count
from ...cassettes._base.text import printable, shorten
from ...replay.audit.groups import Group, Item, grouped
from ...replay.audit.ledger import Finding, Ledger, place
from ...replay.audit.rules.cassette_rules import date_of
from .terminal import columns, print_row

# A line that is wider than a narrow terminal counts as the lines that it takes there.
_MAX_LINES, _WIDTH = 80, 80
_MAX_ROWS, _MAX_EXAMPLES = 30, 5
_INDENT = "  "


def print_ledger(ledger: Ledger, *, verbose: bool) -> None:
    """Print a sorted ledger, in full if that is short or asked for."""
    is_small = max(len(ledger.fixtures), len(ledger.findings)) <= _MAX_ROWS
    lines = list(_in_full(ledger)) if verbose or is_small else []
    if not verbose and (not is_small or _height(lines) > _MAX_LINES):
        lines = _in_groups(ledger)
    for line in lines:
        print_row(line)


def _in_full(ledger: Ledger) -> Iterator[str]:
    excused = {place(row) for row in ledger.baselined} - {place(row) for row in ledger.findings}
    rows = [
        (row.status, place(row), row.replaces or "-", date_of(row, ledger.as_of))
        for row in ledger.fixtures
        if place(row) not in excused or row.status in ("fresh", "confirmed", "claimed", "unverified")
    ]
    if rows:
        yield from columns([("STATUS", "FIXTURE", "REPLACES", "CAPTURED"), *rows])
    for finding in ledger.findings:
        indent = " " * (len(finding.rule) + 3)
        prefix = "Next: " if finding.rule in ("stale", "behind") else ""
        message = f"is contradicted by {finding.call}" if finding.call else finding.message
        yield from ("", f"{finding.rule}   {place(finding)} {message}.")
        yield from (indent + side for side in _sides(finding))
        yield indent + prefix + finding.fix
    if ledger.findings:
        yield ""
    is_renewable = any(row.status == "stale" and row.date_source == "capture" for row in ledger.fixtures)
    yield " ".join(_totals(ledger)) + (" Next: fieldtape refresh --stale" if is_renewable else "")
    yield from _hints(ledger)


def _in_groups(ledger: Ledger) -> list[str]:
    """Give every group its title, then share out the lines that are left, the worst group first."""
    groups = grouped(ledger)
    statuses = Counter(row.status for row in ledger.fixtures)
    tally = ", ".join(f"{total:,} {status}" for status, total in statuses.items())
    ending = [f"Fixtures: {tally}."] if tally else []
    ending += [" ".join(_totals(ledger)), *_hints(ledger), "For every row: fieldtape audit --verbose"]
    shown = [0] * len(groups)

    def lines() -> list[str]:
        blocks = (_block(group, number, ledger) for group, number in zip(groups, shown, strict=True))
        return [line for block in blocks for line in block] + ending

    # A contradiction is of no use unless it is read, so more of those are shown.
    for most in range(1, 3 * _MAX_EXAMPLES):
        for index, group in enumerate(groups):
            if most <= group.examples and (most <= _MAX_EXAMPLES or group.rule == "contradicted"):
                shown[index] += 1
                if _height(lines()) > _MAX_LINES:
                    shown[index] -= 1
    return lines()


def _block(group: Group, examples: int, ledger: Ledger) -> Iterator[str]:
    more = len(group.items) - examples
    yield f"{group.rule}   {group.title}"
    for item in group.items[:examples]:
        yield from _example(item, ledger)
    if examples and more:
        yield f"{_INDENT}and {more:,} more (--verbose lists all)"
    if examples:
        yield f"{_INDENT}Next{'' if group.serves_all else ', for the first'}: {group.step}"
        yield ""
    elif group.serves_all and len(group.step) < _WIDTH:
        yield f"{_INDENT}Next: {group.step}"


def _example(item: Item, ledger: Ledger) -> Iterator[str]:
    finding, fixture = item
    facts = [finding.call or item.detail]
    if fixture and finding.rule in ("stale", "typed", "undated"):
        date = date_of(fixture, ledger.as_of).partition(", by ")[0] if fixture.captured_at else ""
        facts = [date, fixture.replaces or "", item.detail]
    about = shorten("   ".join(filter(None, facts)), _WIDTH - 7)
    line = f"{_INDENT}{place(finding)}"
    if about and len(line) + len(about) + 3 > _WIDTH:
        yield from (line, _INDENT * 2 + about)
    else:
        yield f"{line}   {about}".rstrip()
    yield from (_INDENT * 2 + shorten(side, 2 * _WIDTH - 7) for side in _sides(finding))


def _sides(finding: Finding) -> list[str]:
    sides = {"typed: ": finding.typed, "real: ": finding.real}
    return [label + text for label, text in sides.items() if text]


def _height(lines: list[str]) -> int:
    # A letter outside ASCII may take two columns.
    widths = (sum(1 if letter.isascii() else 2 for letter in printable(line)) for line in lines)
    return sum(max(1, -(-width // _WIDTH)) for width in widths)


def _hints(ledger: Ledger) -> Iterator[str]:
    is_failing = "typed" in ledger.failing
    typed = [
        each for each in ledger.findings if is_failing and each.rule == "typed" and each.line is not None
    ]
    if typed:
        mark = "#" if any(each.path.endswith(".py") for each in typed) else "//"
        claim = f'{mark} fieldtape: claim source="..." date=YYYY-MM-DD'
        yield f"Capture the typed ones. Where that cannot be: {claim}"
    if len(typed) > 3 and not ledger.baselined:
        yield "To fail only on new findings from now on: fieldtape audit --write-baseline FILE"


def _totals(ledger: Ledger) -> Iterator[str]:
    failing = [finding for finding in ledger.findings if finding.rule in ledger.failing]
    locations = {place(finding) for finding in failing}
    if flagged := sum(place(fixture) in locations for fixture in ledger.fixtures):
        yield f"{flagged:,} of {len(ledger.fixtures):,} {'needs' if flagged == 1 else 'need'} attention."
    elif failing:
        yield f"{count(len(failing), 'finding')} to fix."
    else:
        verdict = "nothing that fails" if ledger.findings or ledger.baselined else "all in order"
        yield f"{count(len(ledger.fixtures), 'fixture')}, {verdict}."
    if unread := sum(finding.rule == "unread" for finding in (*ledger.findings, *ledger.baselined)):
        yield f"{count(unread, 'test file')} not read."
    if ledger.boundaries:
        covered = sum(call.covered for call in ledger.boundaries)
        yield f"Recordings meet {covered} of {count(len(ledger.boundaries), 'boundary call')}."
    if ledger.baselined:
        yield f"The baseline excuses {count(len(ledger.baselined), 'finding')}."
