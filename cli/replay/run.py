"""`fieldtape replay run`."""

import sys
from typing import Any

import click

from ...cassettes.errors import Unused
from ...cassettes.protocols import KINDS
from ...cassettes.settings import load_settings
from ...cassettes.text import shorten
from ...replay.player import Player, load_all
from .. import options
from ..terminal import say

_MOST_NAMED = 20


@click.command("run")
@click.argument("name")
@click.argument("argv", nargs=-1, required=True, metavar="-- PROGRAM...")
@options.reach
@options.watch("Apply the recorded changes to this file or folder. Repeatable.")
@options.playing
@click.option("--repeat", is_flag=True, help="Let the last of equal recordings answer again.")
@options.folder
def command(
    name: str, argv: tuple[str, ...], folder: str | None, repeat: bool, pace: float, **given: Any
) -> None:
    """Run PROGRAM for real, with its commands and HTTP served from the cassette NAME.

    \b
    Example:
      fieldtape replay run triage -- node --test

    The cassette says what to stand in for, so no option is needed. Exits with PROGRAM's status, or 1 if
    a call had no recording.
    """
    from ...capture.reach import program

    settings = load_settings(folder).with_options(**given)
    player = Player(load_all([name], settings), settings, repeat=repeat, pace=pace)
    for notice in player.stale:
        say(notice, label="warning")
    status, reach = program.run(argv, player)
    if miss := player.take_misses():
        say(str(miss), label="error")
        sys.exit(1)
    try:
        notices = player.unused_notices()
    except Unused as error:
        notices, status = str(error).splitlines()[:-1], status or 1
    for notice in notices:
        say(notice, label="warning")
    for recording in player.unused[:_MOST_NAMED] if notices else ():
        title = shorten(KINDS[recording.kind].title(recording.request), 100)
        say(f"  never played: {title}\n    {reach.why_unplayed(recording)}")
    sys.exit(status)
