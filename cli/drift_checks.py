"""The options, the prompt and the report that `verify` and `refresh` share."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict

import click

from ..cassettes._base import clock
from ..cassettes._base.quantities import count
from ..cassettes.errors import FieldtapeError
from ..cassettes.settings import for_own_project, load_settings
from ..replay.audit import listing
from ..replay.drift import plan, report, selection
from ..replay.drift.checking import Checker, Result
from . import completion, options
from .output.terminal import out, say, stop_on_signals, table

_ORDER = ("failed", "shape", "manual", "additive", "wording", "same")

shared = options.combine(
    click.argument("cassettes", nargs=-1, metavar="[NAME...]", shell_complete=completion.without_pending),
    click.option("--stale", is_flag=True, help="Only the cassettes that the audit calls stale."),
    click.option("--yes", "-y", is_flag=True, help="Run what is listed without asking."),
    click.option(
        "--jobs",
        "-j",
        type=options.number(1, 64),
        default=1,
        metavar="N",
        help="Run this many at once.  [default: 1]",
    ),
    click.option(
        "--timeout",
        default="600",
        metavar="S",
        callback=options.checked(options.seconds),
        help="Stop a cassette's recipe after this many seconds.  [default: 600]",
    ),
    options.as_json,
    options.folder,
)


def check(
    cassettes: Sequence[str],
    folder: str | None,
    *,
    stale: bool,
    yes: bool,
    jobs: int,
    timeout: float,
    as_json: bool,
    stores: bool,
) -> None:
    """Run the chosen cassettes' recipes, report, and exit."""
    settings = for_own_project(load_settings(folder))
    among = listing.stale_cassettes(settings, clock.now()) if stale else None
    plans = list(selection.select_plans(cassettes, settings, among))
    _confirm([run for run in plans if not run.verdict], yes)
    stop_on_signals()
    results: list[Result] = []
    with closing(Checker(settings, jobs=jobs, timeout=timeout, stores=stores).results(plans)) as completed:
        try:
            for result in completed:
                results.append(result)
                say(f"[{len(results)}/{len(plans)}] {result.name}: {result.verdict}")
        except KeyboardInterrupt:
            stored = sum(bool(row.stored) for row in results)
            say(f"Interrupted. {count(stored, 'capture')} had been stored.", label="error")
            sys.exit(130)
    results.sort(key=lambda row: (_ORDER.index(row.verdict), row.name))
    if as_json:
        rows = [asdict(row) | {"changes": [change._asdict() for change in row.changes]} for row in results]
        out(json.dumps({"results": rows}, indent=2))
    elif results:
        _print_results(results, stores)
    else:
        say("No cassette is stale." if stale else f"No cassettes in {settings.relative(settings.dir)}.")
    sys.exit(any(row.verdict in ("shape", "failed") or row.stored == "pending" for row in results))


def _confirm(plans: Sequence[plan.Plan], yes: bool) -> None:
    if not plans:
        return
    say("This will run for real:")
    for run in plans:
        secrets = [f"secret: {variable} goes to {', '.join(to)}" for variable, to in run.secrets.items()]
        say(f"  {run.name}".replace("\n", "\\n"))
        for line in (*run.lines, *secrets):
            say(f"    {line}".replace("\n", "\\n"))
    selection.check_secrets(plans)
    if yes:
        return
    if not sys.stdin.isatty():
        raise FieldtapeError(
            "Nothing was run: there is no terminal to ask at. Read the list above, and add --yes."
        )
    click.echo("Run them? [y/N] ", err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise FieldtapeError("Nothing was run.")


def _print_results(results: Sequence[Result], stores: bool) -> None:
    for result in results:
        if result.verdict in ("shape", "additive") or result.reason:
            out(f"{result.name}: {result.reason}".rstrip())
            if result.verdict in ("shape", "additive"):
                for line in report.lines(result.changes):
                    out(line)
            out()
    rows = [
        ("VERDICT", "NAME", "CASSETTE"),
        *((row.verdict, row.name, row.stored or "kept") for row in results),
    ]
    table(rows if stores else [row[:2] for row in rows])
    verdicts = Counter(result.verdict for result in results)
    totals = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items())
    summary = f"{count(len(results), 'cassette')}: {totals}."
    if verdicts["shape"] and not stores:
        summary += " To store the new shape for review: fieldtape refresh NAME"
    out(summary)
