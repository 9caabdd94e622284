"""The options, the prompt and the report that `verify` and `refresh` share."""

import json
import sys
from collections import Counter
from collections.abc import Sequence

import click

from ..cassettes._base import clock
from ..cassettes._base.quantities import count
from ..cassettes.errors import FieldtapeError
from ..cassettes.settings import for_own_project, load_settings
from ..replay.audit import listing
from ..replay.drift import markdown, report
from ..replay.drift.checking import Checker
from ..replay.drift.recipes import plan, selection
from ..replay.drift.results import ORDER, Result
from ..replay.drift.trial import running
from . import completion, options
from .output.terminal import out, say, stop_on_signals, table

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
        help="Stop a cassette's recipe, or a run of the tests, after this many seconds.  [default: 600]",
    ),
    click.option("--no-tests", is_flag=True, help="Do not run the project's tests on the new answers."),
    click.option(
        "--format",
        "form",
        type=click.Choice(["text", "json", "markdown"], case_sensitive=False),
        default="text",
        help="The form of the report. markdown is for a pull request.  [default: text]",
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
    no_tests: bool,
    form: str,
    as_json: bool,
    stores: bool,
) -> None:
    """Run the chosen cassettes' recipes, report, and exit."""
    if as_json and form == "markdown":
        raise click.UsageError("--json and --format markdown do not go together. Choose one.")
    settings = for_own_project(load_settings(folder))
    among = listing.stale_cassettes(settings, clock.now()) if stale else None
    plans = list(selection.select_plans(cassettes, settings, among))
    runnable = [run for run in plans if not run.verdict]
    judged = [run.cassette for run in runnable if run.cassette]
    _confirm(runnable, [] if no_tests else running.commands_of(judged, settings), yes)
    stop_on_signals()
    checker = Checker(settings, jobs, timeout, stores, not no_tests, say)
    try:
        checker.check(plans)
    except KeyboardInterrupt:
        stored = Counter(row.stored for row in checker.results)
        pending = f", and {stored['pending']} left pending" if stored["pending"] else ""
        say(f"Interrupted. {count(stored['refreshed'], 'capture')} had been stored{pending}.", label="error")
        sys.exit(130)
    results = sorted(checker.results, key=lambda row: (ORDER.index(row.verdict), row.name))
    if as_json or form == "json":
        out(json.dumps({"results": [row.as_json() for row in results]}, indent=2))
    elif form == "markdown":
        out(markdown.render(results, stores=stores))
    elif results:
        _print_results(results, stores)
    else:
        say("No cassette is stale." if stale else f"No cassettes in {settings.relative(settings.dir)}.")
    sys.exit(any(row.needs_a_person for row in results))


def _confirm(plans: Sequence[plan.Plan], test_commands: Sequence[str], yes: bool) -> None:
    if not plans:
        return
    say("This will run for real:")
    for run in plans:
        secrets = [f"secret: {variable} goes to {', '.join(to)}" for variable, to in run.secrets.items()]
        say(f"  {run.name}".replace("\n", "\\n"))
        for line in (*run.lines, *secrets):
            say(f"    {line}".replace("\n", "\\n"))
    if test_commands:
        say("Then the tests of each answer that moved will run, offline (--no-tests skips this):")
    for command in test_commands:
        say(f"  {command}".replace("\n", "\\n"))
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
        if result.needs_a_person or result.verdict == "additive" or result.reason or _lacks_proof(result):
            out(f"{result.name}: {result.reason}".rstrip())
            for line in report.details(result):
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
    if passed := {test for result in results if result.tests for test in result.tests.passed}:
        summary += f" {count(len(passed), 'test')} passed on the new answers."
    if (verdicts["shape"] or verdicts["breaks"]) and not stores:
        summary += " To store the new answer for review: fieldtape refresh NAME"
    out(summary)


def _lacks_proof(result: Result) -> bool:
    tests = result.tests
    return bool(
        tests and (not tests.passed or tests.already_failed or tests.flaky or tests.stopped or tests.note)
    )
