"""`fieldtape verify`."""

from typing import Any

import click

from . import checking


@click.command("verify")
@checking.shared
def command(**given: Any) -> None:
    """Run each cassette's recipe again, and compare the result by shape. It writes nothing.

    \b
    Example:
      fieldtape verify triage

    It lists what it will run, and asks. Exits 1 if a shape has changed, or the real thing was not reached.
    """
    checking.check(**given, stores=False)
