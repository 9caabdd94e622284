"""The ledger as one page that needs nothing else."""

from collections import Counter
from importlib.resources import files
from typing import NamedTuple

import jinja2

from ....cassettes._base.text import printable
from ..cassette_rules import date_of
from ..ledger import STATUSES, Finding, Fixture, Ledger, place

# Each band of the age chart, with the most days that it holds.
_BANDS = {
    "Up to a week": 7,
    "Up to a month": 30,
    "Up to 3 months": 90,
    "Up to a year": 365,
    "Over a year": 10**9,
}
_NEVER = "No date"


class _Row(NamedTuple):
    fixture: Fixture | None
    status: str
    place: str
    captured: str
    findings: list[Finding]


def render(ledger: Ledger) -> str:
    """The page."""
    findings: dict[str, list[Finding]] = {}
    for finding in ledger.findings:
        if finding.rule != "uncovered":  # those have a table of their own
            findings.setdefault(place(finding), []).append(finding)
    rows = [
        _Row(
            each,
            each.status,
            place(each),
            date_of(each, ledger.as_of),
            findings.pop(place(each), []),
        )
        for each in ledger.fixtures
    ]
    rows[:0] = (_Row(None, each[0].rule, where, "", each) for where, each in findings.items())
    ages = {band: Counter[str]() for band in (*_BANDS, _NEVER)}
    for fixture in ledger.fixtures:
        days = fixture.captured_at and (ledger.as_of - fixture.captured_at).days
        ages[_NEVER if days is None else next(band for band, most in _BANDS.items() if days <= most)][
            fixture.status
        ] += 1
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_printable
    )
    page = environment.from_string(files(__package__ or "").joinpath("page.html").read_text("utf-8")).render(
        ledger=ledger,
        rows=rows,
        statuses=STATUSES,
        totals=Counter(row.status for row in rows),
        ages=ages,
        widest=max(1, *(band.total() for band in ages.values())),
        fixes={place(each): each.fix for each in ledger.findings if each.rule == "uncovered"},
        place=place,
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()  # whatever the terminal's encoding


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value
