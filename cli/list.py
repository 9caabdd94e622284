"""`fieldtape list`."""

import sys

import click

from ..cassettes import clock, freshness, names
from ..cassettes.settings import load_settings
from ..replay.audit.scan import judge
from . import options
from .terminal import say, table


@click.command("list")
@options.folder
def command(folder: str | None) -> None:
    """List the cassettes, one a line: status, name, what it replaces, and when it was captured.

    \b
    Example:
      fieldtape list --dir examples/triage/tests/cassettes
    """
    settings, now = load_settings(folder), clock.now()
    rows = [("STATUS", "NAME", "REPLACES", "CAPTURED")]
    errors: list[str] = []
    for path in names.yaml_files(settings.dir):
        fixture, finding = judge(path, settings, now)
        status = (
            "pending" if names.is_pending(path) and fixture.status in ("fresh", "stale") else fixture.status
        )
        captured = freshness.dated(fixture.captured_at, now) if fixture.captured_at else "-"
        rows.append((status, fixture.name, fixture.replaces or "-", captured))
        if finding and status == "broken":
            errors.append(f"{finding.path} {finding.message}.\n{finding.fix}")
    if len(rows) == 1:
        say(f"No cassettes in {settings.relative(settings.dir)}. Next: fieldtape capture run NAME -- COMMAND")
        return
    table(rows)
    for error in errors:
        say(error, label="error")
    sys.exit(2 if errors else 0)
