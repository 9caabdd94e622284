"""`fieldtape replay deliver`."""

import os
import sys

import click

from ....capture.kinds.inbound.webhook_signatures import SCHEMES
from ....cassettes._base.quantities import count
from ....cassettes.errors import FieldtapeError
from ....cassettes.settings import load_settings
from ... import options
from ...output.terminal import out, say


@click.command("deliver")
@options.name
@click.argument("url")
@click.option(
    "--secret", metavar="VAR", help="Sign each message again, with the test secret in this variable."
)
@click.option(
    "--scheme",
    type=click.Choice(list(SCHEMES), case_sensitive=False),
    help="How to sign.  [default: as the sender did]",
)
@options.folder
def command(name: str, url: str, secret: str | None, scheme: str | None, folder: str | None) -> None:
    """Send the inbound messages of the cassette NAME to the running app at URL.

    \b
    Example:
      fieldtape replay deliver whatsapp http://127.0.0.1:8000 --secret TEST_WEBHOOK_SECRET

    Each goes to its recorded path, unless URL has one. Exits 1 if the app answers any with 400 or more.
    """
    from ....capture.public_tape import Tape, require_inbound
    from ....cassettes.kinds import KINDS
    from ....replay.loading import load_all
    from ....replay.player import Player

    if secret and not os.environ.get(secret):
        raise FieldtapeError(
            "--secret takes the name of a variable that holds the secret, and that one is not set. Export it."
        )
    settings = load_settings(folder)
    player = Player(load_all([name], settings), settings)
    for notice in player.stale:
        say(notice, label="warning")
    refused = 0
    for number, message in enumerate(require_inbound(player)):
        [answer] = Tape(player).deliver(url, [message], secret=secret and os.environ[secret], scheme=scheme)
        out(f"{answer.status}  [{number}] {KINDS[message.kind].subject(message.request)}")
        if answer.status >= 400:
            refused += 1
    refusals = f" The app refused {refused:,}." if refused else ""
    say(f"Delivered {count(len(Tape(player).inbound), 'message')}.{refusals}")
    sys.exit(1 if refused else 0)
