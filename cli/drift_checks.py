"""What `verify` and `refresh` share: choosing, asking, and the closing table."""

import json
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict

import click

from ..cassettes._base import clock
from ..cassettes._base.quantities import count
from ..cassettes.errors import FieldtapeError, Missing, Unreadable
from ..cassettes.settings import Settings, load_settings
from ..cassettes.store import names, reading
from ..replay.drift import plan, report
from ..replay.drift.checking import Checker, Result
from . import completion, options
from .output.terminal import out, say, stop_on_signals, table

_ORDER = ("failed", "shape", "manual", "wording", "same")

shared = options.together(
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
    settings = load_settings(folder)
    plans = list(_plans(cassettes, stale, settings))
    _agree([each for each in plans if not each.verdict], yes)
    stop_on_signals()
    results: list[Result] = []
    with closing(Checker(settings, jobs=jobs, timeout=timeout, stores=stores).results(plans)) as coming:
        try:
            for result in coming:
                results.append(result)
                say(f"[{len(results)}/{len(plans)}] {result.name}: {result.verdict}")
        except KeyboardInterrupt:
            stored = sum(bool(each.stored) for each in results)
            say(f"Interrupted. {count(stored, 'capture')} had been stored.", label="error")
            sys.exit(130)
    results.sort(key=lambda each: (_ORDER.index(each.verdict), each.name))
    if as_json:
        listed = [
            asdict(each) | {"changes": [change._asdict() for change in each.changes]} for each in results
        ]
        out(json.dumps({"results": listed}, indent=2))
    elif results:
        _print(results, stores)
    else:
        say("No cassette is stale." if stale else f"No cassettes in {settings.relative(settings.dir)}.")
    sys.exit(any(each.verdict in ("shape", "failed") or each.stored == "pending" for each in results))


def _plans(wanted: Sequence[str], stale: bool, settings: Settings) -> Iterator[plan.Plan]:
    every = (path for path in names.cassette_files(settings.dir) if not names.is_pending(path))
    paths = list(
        dict.fromkeys(names.without_pending(names.locate_existing(each, settings)) for each in wanted)
        if wanted
        else every
    )
    if stale:
        from ..replay.audit.scan import audit

        fixtures = audit([], settings, clock.now()).fixtures
        found = [
            settings.root / each.path for each in fixtures if each.status == "stale" and each.line is None
        ]
        paths = [path for path in found if not wanted or path in paths]
    for path in paths:
        try:
            yield plan.of(reading.read(path, settings), settings, is_named=bool(wanted))
        except Unreadable as error:
            if wanted or isinstance(error, Missing):
                raise
            if not error.is_no_cassette:
                yield plan.Plan(
                    names.name_of(path, settings),
                    path,
                    verdict="failed",
                    reason=f"it cannot be read: {error.cause}",
                )


def _agree(plans: Sequence[plan.Plan], yes: bool) -> None:
    if not plans:
        return
    say("This will run for real:")
    for each in plans:
        say(f"  {each.name}".replace("\n", "\\n"))
        for line in each.lines:
            say(f"    {line}".replace("\n", "\\n"))
        for variable, places in each.secrets.items():
            say(f"    secret: {variable} goes to {', '.join(places)}".replace("\n", "\\n"))
    for variable in dict.fromkeys(name for each in plans for name in each.unnamed):
        if len(places := {place for each in plans for place in each.secrets.get(variable, ())}) > 1:
            raise FieldtapeError(
                f"Nothing was run: {variable} would go to {' and '.join(sorted(places))}, "
                "which had secrets of their own.\n"
                "Name one server's cassettes at a time, or capture them with each secret in a variable."
            )
    missing = [
        f"{variable} (for {each.name})"
        for each in plans
        for variable in each.needed
        if not os.environ.get(variable)
    ]
    if missing:
        raise FieldtapeError(
            "Nothing was run, because these secrets are not set: "
            f"{', '.join(missing)}.\nExport each as what its <secret:...> stands for, "
            "or name other cassettes."
        )
    if yes:
        return
    if not sys.stdin.isatty():
        raise FieldtapeError(
            "Nothing was run: there is no terminal to ask at. Read the list above, and add --yes."
        )
    click.echo("Run them? [y/N] ", err=True, nl=False)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise FieldtapeError("Nothing was run.")


def _print(results: Sequence[Result], stores: bool) -> None:
    for result in results:
        if result.verdict == "shape" or result.reason:
            out(f"{result.name}: {result.reason}".rstrip())
            for line in report.lines(result.changes) if result.verdict == "shape" else ():
                out(line)
            out()
    rows = [(each.verdict, each.name, each.stored or "kept") for each in results]
    table([row[: 2 + stores] for row in (("VERDICT", "NAME", "CASSETTE"), *rows)])
    verdicts = Counter(each.verdict for each in results)
    advice = (
        " To store the new shape for review: fieldtape refresh NAME"
        if verdicts["shape"] and not stores
        else ""
    )
    out(
        f"{count(len(results), 'cassette')}: "
        f"{', '.join(f'{number} {verdict}' for verdict, number in verdicts.items())}.{advice}"
    )
