"""`fieldtape capture`."""

import click

from ...groups import Group

_COMMANDS = {
    "run": "Run a command once, and store its output.",
    "http": "Make one request, and store the response.",
    "model": "Send a prompt or a set of cases to a model, and store the calls.",
    "calls": "Run a program in any language, and store what it calls.",
    "doubles": "Hold the typed doubles of a test run against the real thing.",
    "inbound": "Store the webhooks or messages that arrive.",
}


@click.group("capture", cls=Group, package=__package__, summaries=_COMMANDS)
def command() -> None:
    """Call the real thing once, and store what it did.

    \b
    Example:
      fieldtape capture run status -- git status --short
    """
