"""`fieldtape replay serve`."""

import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Unpack

import click

from ....cassettes.errors import Miss
from ....cassettes.settings import load_settings
from ... import options
from ...output.terminal import out, say, stop_on_signals

if TYPE_CHECKING:
    from ....replay.options import ReplayOptions


@click.command("serve")
@options.name
@click.option(
    "--port",
    type=options.number(0, 65535),
    default=0,
    metavar="P",
    help="Listen on this port. 0 picks a free one.  [default: 0]",
)
@options.playback
@options.folder
def command(name: str, port: int, folder: str | None, **given: Unpack["ReplayOptions"]) -> None:
    """Serve the HTTP of the cassette NAME on loopback, until Ctrl-C. Its URL is the first line of stdout.

    \b
    Example:
      fieldtape replay serve checkout --port 8080

    Equal requests play in recorded order, and the last then repeats. Exits 1 if a request had no recording.
    """
    from ....cassettes._base import posix
    from ....replay.http_server import Server
    from ....replay.loading import load_all
    from ....replay.player import Player

    posix.require("Serving a cassette")
    settings = load_settings(folder)
    has_missed = threading.Event()
    player = Player(load_all([name], settings), settings, {**given, "repeat": True, "clock": "real"})

    def on_miss(miss: Miss) -> None:
        has_missed.set()
        say(str(miss), label="error")

    stop_on_signals()
    server = Server(player, port, on_miss)
    try:
        with suppress(KeyboardInterrupt):
            out(server.url)
            for notice in player.stale:
                say(notice, label="warning")
            say(f"Standing in for {', '.join(server.origins)}. Use that URL as a base URL, or as a proxy.")
            if find_spec("trustme") and any(url.startswith("https:") for url in server.origins):
                say(f"As a proxy for HTTPS, it signs with the authority in {server.authority.bundle}")
            threading.Event().wait()
    finally:
        server.close()
    sys.exit(1 if has_missed.is_set() else 0)
