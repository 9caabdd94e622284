"""The report of `verify` and `refresh` for a pull request. All recorded text is inside code fences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ...cassettes._base.quantities import count
from ...cassettes._base.text import printable, shorten
from . import report
from .results import Result

# GitHub takes 65,536 characters. Bytes are counted, and the rest is for headings and totals.
_MAX_BYTES, _MAX_ENTRY_BYTES = 62_000, 12_000


def render(results: Sequence[Result], *, stores: bool) -> str:
    """Return what breaks, then what waits, then a count of the rest."""
    fine = [each for each in results if not each.needs_a_person and each.verdict != "manual"]
    waiting = [each for each in results if each.needs_a_person and each.verdict not in ("breaks", "failed")]
    sections = {
        "Breaks": [each for each in results if each.verdict == "breaks"],
        "Waits for review": waiting,
        "Could not be checked": [each for each in results if each.verdict in ("failed", "manual")],
    }
    parts: list[str] = []
    room = _MAX_BYTES
    for title, members in sections.items():
        if members:
            parts.append(f"## {title} ({len(members)})")
        for shown, result in enumerate(members):
            entry = _entry(result)
            if len(entry.encode()) > room:
                parts.append(f"... and {len(members) - shown} more; `--json` gives them all.")
                break
            room -= len(entry.encode()) + 2
            parts.append(entry)
    parts += [f"## {'Renewed' if stores else 'Still good'} ({len(fine)})", _totals(fine, stores)]
    return "\n\n".join(parts)


def _totals(fine: Sequence[Result], stores: bool) -> str:
    verdicts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(each.verdict for each in fine).items())
    text = f"{count(len(fine), 'cassette')} {'renewed' if stores else 'still good'}"
    text += f": {verdicts}." if fine else "."
    moved = [each for each in fine if each.verdict != "same"]
    if unproven := sum(not (each.tests and each.tests.passed) for each in moved):
        text += f" {count(unproven, 'answer')} moved with no passing test."
    return text


def _entry(result: Result) -> str:
    name = printable(shorten(result.name, 300))
    ticks = _fence(name, 1)
    lines = [result.reason] if result.reason else []
    lines += (line.removeprefix("  ") for line in report.details(result))
    body = "\n".join(_within_limit([printable(row) for line in lines for row in line.split("\n")]))
    fence = _fence(body, 3)
    return f"### {ticks} {name} {ticks}: {result.verdict}\n\n{fence}text\n{body}\n{fence}"


def _within_limit(lines: Sequence[str]) -> Iterator[str]:
    room = _MAX_ENTRY_BYTES
    for shown, line in enumerate(shorten(line, 1000) for line in lines):
        room -= len(line.encode()) + 1
        if room < 0:
            yield f"... and {len(lines) - shown} more lines; --json gives them all"
            return
        yield line


def _fence(text: str, shortest: int) -> str:
    """Return more backticks than the text has in a row, so that it cannot close them."""
    runs: Iterable[str] = re.findall("`+", text)
    return "`" * max([shortest, *(len(run) + 1 for run in runs)])
