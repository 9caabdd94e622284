"""Print the audit for a terminal: the ledger with the worst first, then what to do."""

from collections.abc import Iterator
from itertools import groupby

from ...cassettes._base.quantities import count
from ...cassettes._base.text import printable
from ...replay.audit.cassette_rules import date_of
from ...replay.audit.ledger import Finding, Ledger, place
from .terminal import out, table

# A rule that does not fail the audit shows only this many findings, so that they do not hide the rest.
_MAX_NOTES = 10


def print_ledger(ledger: Ledger) -> None:
    """Print a sorted ledger."""
    excused = {place(row) for row in ledger.baselined} - {place(row) for row in ledger.findings}
    rows = [
        (row.status, place(row), row.replaces or "-", date_of(row, ledger.as_of))
        for row in ledger.fixtures
        if place(row) not in excused or row.status in ("fresh", "claimed", "unverified")
    ]
    if rows:
        table([("STATUS", "FIXTURE", "REPLACES", "CAPTURED"), *rows])
    for rule, group in groupby(ledger.findings, lambda finding: finding.rule):
        findings = list(group)
        shown = findings if rule in ledger.failing else findings[:_MAX_NOTES]
        for finding in shown:
            out()
            table([(rule, f"{place(finding)} {finding.message}.")])
            prefix = "Next: " if rule in ("stale", "behind") else ""
            out(" " * (len(rule) + 3) + prefix + printable(finding.fix))
        if len(shown) < len(findings):
            out(f"\n{len(findings) - len(shown)} more are {rule}. To list them all: --fail-on {rule}")
    if ledger.findings:
        out()
    failing = [finding for finding in ledger.findings if finding.rule in ledger.failing]
    summary = " ".join(_totals(ledger, failing))
    if any(row.status == "stale" and row.date_source == "capture" for row in ledger.fixtures):
        summary += " Next: fieldtape refresh --stale"
    out(summary)
    if typed := sum(finding.rule == "typed" and finding.line is not None for finding in failing):
        out('Capture the typed ones. Where that cannot be: # fieldtape: claim source="..." date=YYYY-MM-DD')
    if typed > 3 and not ledger.baselined:
        out("To fail only on new findings from now on: fieldtape audit --write-baseline FILE")


def _totals(ledger: Ledger, failing: list[Finding]) -> Iterator[str]:
    locations = {place(finding) for finding in failing}
    if flagged := sum(place(fixture) in locations for fixture in ledger.fixtures):
        yield f"{flagged} of {len(ledger.fixtures)} {'needs' if flagged == 1 else 'need'} attention."
    elif failing:
        yield f"{count(len(failing), 'finding')} to fix."
    else:
        verdict = "nothing that fails" if ledger.findings or ledger.baselined else "all in order"
        yield f"{count(len(ledger.fixtures), 'fixture')}, {verdict}."
    if ledger.boundaries:
        covered = sum(call.covered for call in ledger.boundaries)
        yield f"Recordings meet {covered} of {count(len(ledger.boundaries), 'boundary call')}."
    if ledger.baselined:
        yield f"The baseline excuses {count(len(ledger.baselined), 'finding')}."
