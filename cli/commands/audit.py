"""`fieldtape audit`."""

import atexit
import datetime as dt
import gc
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import click

from ...cassettes._base import clock
from ...cassettes._base.quantities import count, parse_duration, parse_time
from ...cassettes._base.text import suggestion
from ...cassettes.settings.for_paths import settings_for
from ...replay.audit.formats import FORMATS
from ...replay.audit.ledger import RULES
from .. import completion, options
from ..output.terminal import out, progress, say

_FAILING = ",".join(name for name, rule in RULES.items() if rule.fails)


def _parse_rules(text: str) -> frozenset[str]:
    rules = {rule.strip().lower() for rule in text.split(",") if rule.strip()} - {"none"}
    if unknown := sorted(rules - RULES.keys()):
        hint = suggestion(unknown[0], RULES)
        raise ValueError(f"there is no rule {unknown[0]!r}.{hint} The rules are {', '.join(RULES)}")
    return frozenset(rules)


def _complete_rules(_context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    before, comma, last = typed.rpartition(",")
    return [before + comma + rule for rule in (*RULES, "none") if rule.startswith(last)]


@click.command("audit")
@click.argument("paths", nargs=-1, metavar="[PATH...]", shell_complete=completion.files)
@click.option(
    "--max-age",
    metavar="AGE",
    callback=options.checked(parse_duration, keep_text=True),
    help="The age at which a fixture goes stale, as in 30d.  [default: the max_age setting, or 90d]",
)
@click.option(
    "--as-of",
    metavar="DATE",
    callback=options.checked(parse_time),
    help="Judge ages as of this date, as in 2026-08-25.  [default: now]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", *FORMATS], case_sensitive=False),
    default="text",
    help="The form of the report.  [default: text]",
)
@click.option(
    "--fail-on",
    metavar="RULE,...",
    callback=options.checked(_parse_rules),
    shell_complete=_complete_rules,
    help=f"The rules that make it exit 1, or none.  [default: {_FAILING}]",
)
@click.option(
    "--baseline",
    "old_baseline",
    type=Path,
    metavar="FILE",
    shell_complete=completion.files,
    help="Pass over the findings that this file lists.",
)
@click.option(
    "--write-baseline",
    "new_baseline",
    type=Path,
    metavar="FILE",
    shell_complete=completion.files,
    help="List today's findings in this file.",
)
@click.option("--verbose", is_flag=True, help="List every row and finding, however many there are.")
@options.folder
def command(
    paths: tuple[str, ...],
    max_age: str | None,
    as_of: dt.datetime | None,
    form: str,
    fail_on: frozenset[str] | None,
    old_baseline: Path | None,
    new_baseline: Path | None,
    verbose: bool,
    folder: str | None,
) -> None:
    """Name every double in the project: what it replaces, and when it was captured.

    It looks at cassettes, at fakes in test code, and at the application's own boundary calls.
    It is offline, runs none of your code, and changes nothing.

    \b
    Example:
      fieldtape audit
      fieldtape audit --format html > audit.html

    Exits 1 if a finding fails.
    """
    from ...replay.audit import baseline
    from ...replay.audit.scan import audit
    from ..output.audit_table import print_ledger

    settings = settings_for(paths, folder)
    if max_age:
        settings = replace(settings.with_options(max_age=max_age), max_ages={})
    if new_baseline and paths and new_baseline.exists():
        fix = "Leave out the paths, or delete it first."
        raise click.UsageError(f"{new_baseline} would lose the findings of every other path. {fix}")
    excused = baseline.read(old_baseline) if old_baseline and old_baseline != new_baseline else None
    ledger = audit(paths, settings, as_of or clock.now(), progress)
    atexit.register(gc.freeze)  # Python would take seconds to free a large project's syntax trees.
    if fail_on is not None:
        ledger.failing = fail_on
    if new_baseline:
        baseline.write(new_baseline, ledger)
        findings = count(len(ledger.findings), "finding")
        say(f"{new_baseline}: {findings}. Next: fieldtape audit --baseline {new_baseline}", label="saved")
        excused = baseline.read(new_baseline)
    if excused:
        baseline.apply(excused, ledger)
    if form != "text":
        module = import_module(f"...replay.audit.formats.{FORMATS[form]}", __package__)
        if report := module.render(ledger):
            out(report)
    elif ledger.fixtures or ledger.findings or ledger.baselined:
        print_ledger(ledger, verbose=verbose)
    else:
        where = ", ".join(paths) or settings.root
        say(f"No cassettes or typed doubles in {where}. Next: fieldtape capture run NAME -- COMMAND")
    sys.exit(ledger.failed)
