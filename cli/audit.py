"""`fieldtape audit`."""

import datetime as dt
import sys

import click

from ..cassettes import clock, freshness
from ..cassettes.quantities import count, parse_duration, parse_time
from ..cassettes.settings import load_settings
from ..cassettes.text import printable, suggestion
from ..replay.audit import as_json
from ..replay.audit.ledger import RULES, Fixture, Ledger
from ..replay.audit.scan import audit
from . import options
from .terminal import out, say, table

_INSTEAD_OF_A_DATE = {"edited": "changed since capture", "typed": "never", "broken": "-"}


def _rules(text: str) -> set[str]:
    rules = {rule.strip().lower() for rule in text.split(",") if rule.strip()} - {"none"}
    for rule in rules - RULES.keys():
        raise ValueError(
            f"there is no rule {rule!r}.{suggestion(rule, RULES)} The rules are {', '.join(RULES)}"
        )
    return rules


@click.command("audit")
@click.argument("places", nargs=-1, metavar="[PATH]...")
@click.option(
    "--max-age",
    metavar="AGE",
    callback=options.checked(parse_duration, keep_text=True),
    help="When a cassette goes stale.  [default: 90d]",
)
@click.option(
    "--as-of",
    metavar="DATE",
    callback=options.checked(parse_time),
    help="Judge ages as of this date, not now.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    show_default=True,
)
@click.option(
    "--fail-on",
    metavar="RULE,...",
    callback=options.checked(_rules),
    help="The rules that make it exit 1, or none.  [default: broken,edited,typed,stale]",
)
@options.folder
def command(
    places: tuple[str, ...],
    max_age: str | None,
    as_of: dt.datetime | None,
    form: str,
    fail_on: set[str] | None,
    folder: str | None,
) -> None:
    """Flag cassettes that are stale, edited, typed or broken. It is offline, and changes nothing.

    \b
    Example:
      fieldtape audit --max-age 30d --format json
    """
    settings = load_settings(folder).with_options(max_age=max_age)
    ledger = audit(places or ([folder] if folder else []), settings, as_of or clock.now())
    if form == "json":
        out(as_json.render(ledger))
    elif ledger.fixtures or ledger.findings:
        _print(ledger)
    else:
        where = ", ".join(places) or settings.relative(settings.dir)
        say(f"No cassettes in {where}. Next: fieldtape capture run NAME -- COMMAND")
    failing = {rule for rule, fails in RULES.items() if fails} if fail_on is None else fail_on
    sys.exit(any(finding.rule in failing for finding in ledger.findings))


def _print(ledger: Ledger) -> None:
    order = {rule: rank for rank, rule in enumerate(RULES)}

    def captured(fixture: Fixture) -> str:
        dated = fixture.captured_at and freshness.dated(fixture.captured_at, ledger.as_of)
        return _INSTEAD_OF_A_DATE.get(fixture.status) or dated or "-"

    fixtures = sorted(ledger.fixtures, key=lambda fixture: order.get(fixture.status, len(order)))
    if fixtures:
        rows = [(each.status, each.path, each.replaces or "-", captured(each)) for each in fixtures]
        table([("STATUS", "FIXTURE", "REPLACES", "CAPTURED"), *rows])
    for finding in sorted(ledger.findings, key=lambda finding: order[finding.rule]):
        out(f"\n{printable(finding.path)} {printable(finding.message)}.\n  {printable(finding.fix)}")
    needy = sum(fixture.status != "fresh" for fixture in fixtures)
    if ledger.findings:
        out()
    if needy:
        out(f"{needy} of {len(fixtures)} need{'s' * (needy == 1)} attention.")
    else:
        out(f"{count(len(fixtures), 'cassette')}, all in order.")
