"""`fieldtape capture doubles`."""

import sys
from collections import Counter
from collections.abc import Sequence

import click

from ....cassettes._base.quantities import count
from ....cassettes._base.text import printable, shell_word
from ....cassettes.settings import for_own_project, load_settings
from ....replay.doubles import kept, summary
from ....replay.doubles.asking import globs
from ....replay.doubles.asking.live import cassette_name
from ....replay.doubles.asking.rounds import Result, Rounds
from ....replay.doubles.judging import OBSERVE
from ... import completion, options
from ...output.terminal import labelled, out, say, stop_on_signals
from .shared import via_option

_MOST_ROWS, _MOST_GLOBS, _WIDEST_PLACE = 25, 15, 50
_STATUS_WIDTH = 14


@click.command("doubles")
@click.argument("paths", nargs=-1, metavar="[PATH...]", shell_complete=completion.files)
@click.option(
    "--allow",
    multiple=True,
    metavar="GLOB",
    help="Make the calls that match, as in 'git log *' or 'GET https://api.example/*'. Repeatable.",
)
@via_option()
@click.option(
    "--timeout",
    default="60",
    metavar="S",
    callback=options.checked(options.seconds),
    help="Stop a call after this many seconds.  [default: 60]",
)
@click.option("--verbose", "-v", is_flag=True, help="List every double, however many there are.")
@options.folder
def command(
    paths: Sequence[str],
    allow: Sequence[str],
    via: str | None,
    timeout: float,
    verbose: bool,
    folder: str | None,
) -> None:
    """List the real calls behind the doubles that `pytest --fieldtape-doubles` observed, and judge them.

    \b
    Example:
      fieldtape capture doubles --allow 'git log *'

    It makes only the calls that --allow names, and never edits a test. PATH is a test file, a folder or a
    test's id. Exits 1 if a double is contradicted, and 2 if no run has observed any.
    """
    settings = for_own_project(load_settings(folder))
    stop_on_signals()
    result = Rounds(settings, paths, allow, via, timeout, lambda label, text: say(text, label=label)).run()
    rows = summary.rows_of(result.chosen)
    _print_rows(rows, result, verbose)
    edited = sum(not double.verdicts for double in result.chosen)
    if rows or not edited:
        out(summary.totals(rows))
    if allow and not result.asked:
        say("no observed call matches --allow, so nothing was run", label="note")
    if edited:
        say(f"{count(edited, 'double')} changed after the last run. Observe again: {OBSERVE}", label="note")
    if result.is_kept:
        say(
            f"commit {settings.relative(kept.path_of(settings).parent)}, and any checkout has these verdicts",
            label="note",
        )
    sys.exit(any(row.status == "contradicted" for row in rows))


def _print_rows(rows: Sequence[summary.Row], result: Result, verbose: bool) -> None:
    listed: Counter[tuple[str, bool]] = Counter()
    globs_left: Counter[str] = Counter()
    shown: list[tuple[summary.Row, str, list[str]]] = []
    for row in rows:
        note, lines = _notes(row, result)
        sort = row.status, bool(lines)  # A call that failed is not lost among those that were not allowed.
        listed[sort] += 1
        if verbose or listed[sort] <= _MOST_ROWS:
            shown.append((row, note, lines))
        elif note:
            globs_left[note] += 1
    places = [f"{row.place.path}:{row.place.line}" for row, _, _ in shown]
    width = min(_WIDEST_PLACE, max(map(len, places), default=0))
    for (row, note, lines), place in zip(shown, places, strict=True):
        rest = f"{place:{width}}   {row.call}" + (f"   (allow it with {note})" if note else "")
        labelled(row.status, " " * (_STATUS_WIDTH - len(row.status)) + rest)
        for line in lines:
            out(f"    {line}")
    if len(shown) < len(rows):
        out(f"... and {len(rows) - len(shown):,} more rows. Name a PATH, or add --verbose.")
    for note, number in globs_left.most_common(_MOST_GLOBS):
        out(f"    {number:,} not run: allow with {note}")


def _notes(row: summary.Row, result: Result) -> tuple[str, list[str]]:
    """Return the option that would allow a row's call, and the lines under the row."""
    verdict, identities = row.verdict, result.doubles.recordings.identities
    names = (cassette_name(call, identities) for call, _ in verdict.calls)
    failures = [printable(reason) for name in names if (reason := result.asked.get(name))]
    if row.status == "contradicted":
        return "", summary.both_sides(verdict, result.doubles) + failures
    if row.status == "typed":
        return "", [printable(verdict.judgement.reason), *failures]
    if row.status == "confirmed" or failures:
        return "", failures
    if not verdict.answer.run:
        return "", [f"observe it first: {OBSERVE}"]
    return f"--allow {shell_word(globs.suggested(verdict.missing[0], identities))}", []
