"""Describe judged doubles, for `capture doubles` and for the end of a pytest run."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ...cassettes._base.quantities import count
from ...cassettes._base.text import printable, shorten
from ...cassettes.settings import Settings
from . import kept, last_run
from .judging import Verdict
from .observation import Place
from .verdicts import Doubles, Judged, telling, worst

STATUSES = ("contradicted", "not run", "typed", "confirmed")
_MOST_IN_A_SUMMARY = 10
_WIDEST_CALL = 200


class Row(NamedTuple):
    """One double and one of its calls."""

    status: str
    place: Place
    call: str
    verdict: Verdict


def rows_of(doubles: Iterable[Judged]) -> list[Row]:
    """Return a row for each distinct call of each double, the worst first."""
    alike: dict[tuple[Place, str], list[Verdict]] = {}
    for double in doubles:
        for verdict in telling(double.verdicts):
            alike.setdefault((double.place, verdict.title), []).append(verdict)
    rows: list[Row] = []
    for (place, call), verdicts in alike.items():
        verdict = worst(verdicts)
        status = "not run" if verdict.missing else verdict.judgement.status
        rows.append(Row(status, place, shorten(printable(call), _WIDEST_CALL), verdict))
    return sorted(rows, key=lambda row: (STATUSES.index(row.status), row.place))


def totals(rows: Iterable[Row]) -> str:
    """Count the doubles, each by its worst row."""
    by_place: dict[Place, str] = {}
    for row in rows:
        by_place.setdefault(row.place, row.status)
    counts = ", ".join(f"{number} {status}" for status, number in Counter(by_place.values()).items())
    return f"{count(len(by_place), 'double')} observed: {counts}." if counts else "No double was observed."


def both_sides(verdict: Verdict, doubles: Doubles) -> list[str]:
    """Return the lines under a contradiction."""
    typed, real = (side.rstrip(".") for side in (verdict.judgement.typed, verdict.judgement.real))
    return [printable(f"typed: {typed}.   real: {real}"), printable(f"mend: {doubles.mend(verdict)}")]


def summary(settings: Settings, tests: Collection[str]) -> list[tuple[str, str]]:
    """Judge the doubles of the tests that ran, once `last_run` has them. Return lines, each with a label."""
    ran = set(tests)
    doubles = Doubles(
        settings, [each for each in last_run.load(settings) or () if each.observation.test in ran], ()
    )
    rows = rows_of(doubles)
    lines: list[tuple[str, str]] = []
    for row in [row for row in rows if row.status == "contradicted"][:_MOST_IN_A_SUMMARY]:
        head = f"{printable(row.place.path)}:{row.place.line}   {row.call}"
        lines.append((row.status, "\n    ".join([head, *both_sides(row.verdict, doubles)])))
    committed = {answer.fingerprint for answer in kept.load(settings).answers}
    is_open = any(
        row.status != "confirmed" or row.verdict.answer.fingerprint not in committed for row in rows
    )
    return [*lines, ("doubles", totals(rows) + (" Next: fieldtape capture doubles" if is_open else ""))]
