"""Render the ledger as one self-contained HTML page."""

from collections import Counter
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

import jinja2

from ....cassettes._base.quantities import count
from ....cassettes._base.text import printable
from ..groups import grouped
from ..ledger import STATUSES, Finding, Fixture, Ledger, place
from ..rules.cassette_rules import date_of

# The bands of the age chart, each with its greatest age in days.
_BANDS = {"Up to a week": 7, "Up to a month": 30, "Up to 3 months": 90, "Up to a year": 365}
_OLDEST = "Over a year"
_UNDATED = "No date"
_IN_ORDER = {
    "unverified": "that another tool recorded",
    "claimed": "typed, with a source and a date",
    "confirmed": "typed, in the shape of the real answer",
    "fresh": "captured, unchanged and young enough",
}


class _Row(NamedTuple):
    place: str
    replaces: str = ""
    captured: str = ""
    detail: str = ""
    #: The finding, if it has two sides to show.
    contradiction: Finding | None = None


class _Section(NamedTuple):
    status: str
    title: str
    rows: list[_Row]
    step: str = ""
    serves_all: bool = True


def render(ledger: Ledger) -> str:
    """Return the page."""
    ages = {band: Counter[str]() for band in (*_BANDS, _OLDEST, _UNDATED)}
    for fixture in ledger.fixtures:
        ages[_band(fixture, ledger)][fixture.status] += 1
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_printable
    )
    page = environment.from_string(files(__package__ or "").joinpath("page.html").read_text("utf-8")).render(
        ledger=ledger,
        sections=[*_to_do(ledger), *_in_order(ledger)],
        statuses=STATUSES,
        ages=ages,
        widest=max(1, *(band.total() for band in ages.values())),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()  # ASCII survives any terminal encoding.


def _to_do(ledger: Ledger) -> Iterator[_Section]:
    for group in grouped(ledger):
        rows = [
            (_row(item.fixture, ledger) if item.fixture else _Row(place(item.finding)))._replace(
                detail=item.detail, contradiction=item.finding if item.finding.real is not None else None
            )
            for item in group.items
        ]
        yield _Section(group.rule, group.title, rows, group.step, group.serves_all)


def _in_order(ledger: Ledger) -> Iterator[_Section]:
    """Yield the rows that no group of findings has shown."""
    shown = {place(finding) for finding in ledger.findings}
    by_status: dict[str, list[_Row]] = {}
    for fixture in ledger.fixtures:
        if place(fixture) not in shown:
            by_status.setdefault(fixture.status, []).append(_row(fixture, ledger))
    for status, rows in by_status.items():
        title = f"{count(len(rows), 'fixture')} {_IN_ORDER.get(status, 'that the baseline excuses')}"
        yield _Section(status, title, rows)
    if rows := [_Row(place(call), detail=call.calls) for call in ledger.boundaries if call.covered]:
        title = f"{len(rows)} of {count(len(ledger.boundaries), 'boundary call')} met by a recording"
        yield _Section("covered", title, rows)


def _row(fixture: Fixture, ledger: Ledger) -> _Row:
    has_date = fixture.captured_at and fixture.status != "edited"
    return _Row(place(fixture), fixture.replaces or "", date_of(fixture, ledger.as_of) if has_date else "")


def _band(fixture: Fixture, ledger: Ledger) -> str:
    if not fixture.captured_at:
        return _UNDATED
    days = (ledger.as_of - fixture.captured_at).days
    return next((band for band, limit in _BANDS.items() if days <= limit), _OLDEST)


def _printable(value: object) -> object:
    return printable(value) if type(value) is str else value
