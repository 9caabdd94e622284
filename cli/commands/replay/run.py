"""`fieldtape replay run`."""

import os
import sys
from typing import TYPE_CHECKING, Unpack

import click

from ....cassettes._base.text import shorten
from ....cassettes.errors import Unused
from ....cassettes.settings import load_settings
from ... import options
from ...output.terminal import say

if TYPE_CHECKING:
    from ....replay.options import ReplayOptions

_MAX_LISTED = 20


@click.command("run")
@options.name
@options.program("PROGRAM")
@options.intercept
@options.watch("Apply the recorded changes to this file or folder. Repeatable.")
@options.playback
@click.option("--repeat", is_flag=True, help="Let the last of equal recordings answer again.")
@click.option("--unused", type=click.Choice(["warn", "fail", "ignore"]), help="What unplayed recordings do.")
@click.option("--max-calls", type=options.number(1), metavar="N", help="End a loop after this many calls.")
@options.folder
def command(name: str, argv: tuple[str, ...], folder: str | None, **given: Unpack["ReplayOptions"]) -> None:
    """Run PROGRAM for real, with its commands and HTTP served from the cassette NAME.

    \b
    Example:
      fieldtape replay run triage -- node app.js

    The cassette says what to stand in for, so no option is needed. Exits with PROGRAM's status, or 1 if
    a call had no recording or could not be served.
    """
    from ....capture.child_programs import foreground
    from ....cassettes.kinds import KINDS
    from ....cassettes.protocols.http.matching import origin_of
    from ....replay.loading import load_all
    from ....replay.player import Player

    settings = load_settings(folder)
    player = Player(load_all([name], settings), settings, {**given, "clock": "real"})
    for notice in player.stale:
        say(notice, label="warning")
    if not given.get("watch"):
        for path in dict.fromkeys(root.path for recording in player.unused for root in recording.watched):
            say(f"the recording has changes to {path}, which are applied only with --watch", label="note")
    status, interception = foreground.run(argv, player)
    if miss := player.take_misses():
        say(foreground.advice_as_flags(str(miss)), label="error")
        sys.exit(1)
    if interception.has_seen_node:
        player.children = None
    try:
        notices = player.unused_notices()
    except Unused as error:
        say(str(error), label="error")
        notices = []
        status = status or 1
    if player.fault_report:
        say(player.fault_report, label="note")
    for notice in notices:
        say(notice, label="warning")
    if notices:
        maybe_live = interception.maybe_live()
        # A Node suite is often run in part, and its own calls were all seen.
        for recording in (maybe_live if interception.has_seen_node else player.unused)[:_MAX_LISTED]:
            title = shorten(KINDS[recording.kind].title(recording.request), 100)
            if recording.argv and os.path.basename(recording.argv[0]) == os.path.basename(argv[0]):
                why = "PROGRAM itself is always real; only what it calls is served"
            else:
                why = interception.why_unplayed(recording)
            say(f"  never played: {title}\n    {why}")
        if not given.get("unused") and maybe_live:
            server = origin_of(maybe_live[0].url or "")
            advice = "If the program rightly makes none, record again or add --unused warn."
            say(f"no request to {server} was served, so it may have gone live. {advice}", label="error")
            status = status or 1
    sys.exit(status)
