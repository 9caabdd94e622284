"""`fieldtape refresh`."""

from typing import Any

import click

from . import checking


@click.command("refresh")
@checking.shared
def command(**given: Any) -> None:
    """Run each cassette's recipe again, and store the result if its shape has held.

    \b
    Example:
      fieldtape refresh --stale

    It lists what it will run, and asks. A result of another shape waits for accept or reject, and if the
    real thing is not reached the old cassette stays. Both make the exit 1.
    """
    checking.check(**given, stores=True)
