"""The audit as it reads in a terminal: the ledger with the worst first, then what to do."""

from collections.abc import Iterator
from itertools import groupby

from ...cassettes._base.quantities import count
from ...cassettes._base.text import printable
from ...replay.audit.cassette_rules import date_of
from ...replay.audit.ledger import Finding, Ledger, place
from .terminal import out, table

# Of a rule that only reports, more than this would bury the rest.
_MOST_NOTES = 10


def print_ledger(ledger: Ledger) -> None:
    """Print a sorted ledger."""
    excused = {place(each) for each in ledger.baselined} - {place(each) for each in ledger.findings}
    rows = [
        (each.status, place(each), each.replaces or "-", date_of(each, ledger.as_of))
        for each in ledger.fixtures
        if place(each) not in excused or each.status in ("fresh", "claimed", "unverified")
    ]
    if rows:
        table([("STATUS", "FIXTURE", "REPLACES", "CAPTURED"), *rows])
    for rule, group in groupby(ledger.findings, lambda finding: finding.rule):
        findings = list(group)
        shown = findings if rule in ledger.failing else findings[:_MOST_NOTES]
        for finding in shown:
            out()
            table([(rule, f"{place(finding)} {finding.message}.")])
            out(f"{'':{len(rule) + 3}}{'Next: ' * (rule in ('stale', 'behind'))}{printable(finding.fix)}")
        if len(shown) < len(findings):
            out(f"\n{len(findings) - len(shown)} more are {rule}. To list them all: --fail-on {rule}")
    if ledger.findings:
        out()
    failing = [finding for finding in ledger.findings if finding.rule in ledger.failing]
    can_refresh = any(each.status == "stale" and each.date_source == "capture" for each in ledger.fixtures)
    out(" ".join([*_totals(ledger, failing), *["Next: fieldtape refresh --stale"] * can_refresh]))
    if typed := sum(finding.rule == "typed" and finding.line is not None for finding in failing):
        out('Capture the typed ones. Where that cannot be: # fieldtape: claim source="..." date=YYYY-MM-DD')
    if typed > 3 and not ledger.baselined:
        out("To fail only on new findings from now on: fieldtape audit --write-baseline FILE")


def _totals(ledger: Ledger, failing: list[Finding]) -> Iterator[str]:
    places = {place(finding) for finding in failing}
    if needy := sum(place(fixture) in places for fixture in ledger.fixtures):
        yield f"{needy} of {len(ledger.fixtures)} need{'s' * (needy == 1)} attention."
    elif failing:
        yield f"{count(len(failing), 'finding')} to mend."
    else:
        verdict = "nothing that fails" if ledger.findings or ledger.baselined else "all in order"
        yield f"{count(len(ledger.fixtures), 'fixture')}, {verdict}."
    if ledger.boundaries:
        met = sum(crossing.covered for crossing in ledger.boundaries)
        yield f"Recordings meet {met} of {count(len(ledger.boundaries), 'boundary call')}."
    if ledger.baselined:
        yield f"The baseline excuses {count(len(ledger.baselined), 'finding')}."
