"""`fieldtape verify`."""

from typing import Any

import click

from .. import drift_checks


@click.command("verify")
@drift_checks.shared
def command(**given: Any) -> None:
    """Call the real thing again for each NAME, or for all, and compare by shape. It writes nothing.

    \b
    Example:
      fieldtape verify triage

    It lists what it will run, and asks. Your tests then run on the answers that moved. Exits 1 if a test
    breaks, a shape has changed, or the real thing was not reached.
    """
    drift_checks.check(**given, stores=False)
