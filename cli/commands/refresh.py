"""`fieldtape refresh`."""

from typing import Any

import click

from .. import drift_checks


@click.command("refresh")
@drift_checks.shared
def command(**given: Any) -> None:
    """Call the real thing again for each NAME, or for all, and store the result if it breaks nothing.

    \b
    Example:
      fieldtape refresh --stale

    It lists what it will run, and asks. Exits 1 if a result breaks a test or has another shape, and so waits
    for accept or reject, or if the real thing was not reached. The old cassette stays in both cases.
    """
    drift_checks.check(**given, stores=True)
