"""Format drift changes for the terminal."""

from collections.abc import Iterator, Sequence

from ...cassettes._base.text import printable, shorten
from ...cassettes.shape.changes import Change
from .results import Result, summary

_MAX_CHANGES, _MAX_LINES = 30, 12


def additions(changes: Sequence[Change]) -> str:
    """Name what was added, on one line."""
    named = ", ".join(f"{where} ({after})" for where, _, after in changes[:_MAX_LINES])
    return f"new {named}" + (f", and {len(changes) - _MAX_LINES} more" if len(changes) > _MAX_LINES else "")


def lines(changes: Sequence[Change]) -> Iterator[str]:
    """Yield each place, with what was there (-) and what is there now (+)."""
    for where, before, after in changes[:_MAX_CHANGES]:
        yield f"  {printable(where)}"
        for sign, text in (("-", before), ("+", after)):
            rows = [] if text is None else text.split("\n")
            yield from (f"    {sign} {printable(shorten(line, 200))}" for line in rows[:_MAX_LINES])
            if len(rows) > _MAX_LINES:
                yield f"    {sign} ... and {len(rows) - _MAX_LINES} more lines"
    if len(changes) > _MAX_CHANGES:
        yield f"  ... and {len(changes) - _MAX_CHANGES} more; --json gives them all"


def details(result: Result) -> Iterator[str]:
    """Yield what the tests and the doubles say of a result, and then its changes."""
    if tests := result.tests:
        yield f"  {summary(tests)}"
        rows = [f"FAILED {test}: {failure}" for test, failure in tests.broken.items()]
        rows += (f"stopped: {test}: {reason}" for test, reason in tests.stopped.items())
        rows += (f"already failed: {test}" for test in tests.already_failed)
        yield from _capped([*rows, *(f"flaky: {test}" for test in tests.flaky)])
    yield from _capped([f"contradicted: the double at {double}" for double in result.doubles])
    if result.verdict in ("breaks", "shape", "additive"):
        yield from lines(result.changes)


def _capped(rows: Sequence[str]) -> Iterator[str]:
    yield from (f"    {printable(row)}" for row in rows[:_MAX_CHANGES])
    if len(rows) > _MAX_CHANGES:
        yield f"    ... and {len(rows) - _MAX_CHANGES} more; --json gives them all"
