"""Render the ledger as one self-contained HTML page."""

from collections import Counter
from importlib.resources import files
from typing import NamedTuple

import jinja2

from ....cassettes._base.text import printable
from ..cassette_rules import date_of
from ..ledger import STATUSES, Finding, Fixture, Ledger, place

# The bands of the age chart, each with its greatest age in days.
_BANDS = {"Up to a week": 7, "Up to a month": 30, "Up to 3 months": 90, "Up to a year": 365}
_OLDEST = "Over a year"
_UNDATED = "No date"


class _Row(NamedTuple):
    fixture: Fixture | None
    status: str
    place: str
    captured: str
    findings: list[Finding]


def render(ledger: Ledger) -> str:
    """Return the page."""
    findings: dict[str, list[Finding]] = {}
    for finding in ledger.findings:
        if finding.rule != "uncovered":  # Those have a table of their own.
            findings.setdefault(place(finding), []).append(finding)
    rows: list[_Row] = []
    ages = {band: Counter[str]() for band in (*_BANDS, _OLDEST, _UNDATED)}
    for fixture in ledger.fixtures:
        where, date = place(fixture), date_of(fixture, ledger.as_of)
        rows.append(_Row(fixture, fixture.status, where, date, findings.pop(where, [])))
        ages[_band(fixture, ledger)][fixture.status] += 1
    # The findings that belong to no fixture come first.
    rows = [_Row(None, found[0].rule, where, "", found) for where, found in findings.items()] + rows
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
        fixes={place(finding): finding.fix for finding in ledger.findings if finding.rule == "uncovered"},
        place=place,
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()  # ASCII survives any terminal encoding.


def _band(fixture: Fixture, ledger: Ledger) -> str:
    if not fixture.captured_at:
        return _UNDATED
    days = (ledger.as_of - fixture.captured_at).days
    return next((band for band, limit in _BANDS.items() if days <= limit), _OLDEST)


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value
