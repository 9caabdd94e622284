"""`fieldtape show`."""

import sys

import click

from ...capture.git_dates import GitDates
from ...cassettes._base import clock
from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.format import json_view
from ...cassettes.kinds import KINDS
from ...cassettes.settings import load_settings
from ...cassettes.store import freshness, names, reading
from .. import options
from ..output.terminal import out, say

_STREAMS = list(dict.fromkeys(stream for kind in KINDS.values() for stream in kind.streams))


@click.command("show")
@options.name
@click.option(
    "--raw",
    type=click.Choice(_STREAMS, case_sensitive=False),
    metavar="STREAM",
    help=f"Write the exact bytes of one stream: {', '.join(_STREAMS)}.",
)
@click.option(
    "--index",
    type=int,
    metavar="N",
    help="Show only this interaction, counted from 0.  [default with --raw: 0]",
)
@click.option("--take", type=int, metavar="N", help="Show only this take, counted from 0.")
@options.as_json
@click.option(
    "--for-diff",
    is_flag=True,
    help="Print every line, and nothing that changes by itself. For git's textconv.",
)
@options.folder
def command(
    name: str,
    raw: str | None,
    index: int | None,
    take: int | None,
    as_json: bool,
    for_diff: bool,
    folder: str | None,
) -> None:
    """Show the cassette NAME, which may also be a file's path.

    \b
    Example:
      fieldtape show triage
      fieldtape show triage --raw stdout > answer.txt
    """
    if raw and as_json:
        raise click.UsageError("Choose --raw or --json, not both.")
    settings = load_settings(folder)
    path = names.locate_existing(name, settings)
    try:
        cassette = GitDates(settings.root).dated(reading.read(path, settings))
    except Unreadable:
        if not for_diff or not path.is_file():
            raise
        out(path.read_text(errors="replace"))  # If this command fails, git abandons the whole diff.
        return
    status = freshness.status(cassette, settings, clock.now())
    shown = settings.relative(cassette.path)
    if status in ("edited", "typed"):
        why, fix = reading.explain_untrusted(cassette, settings, clock.now())
        say(f"{shown} {why}.\n{fix}", label="warning")
    chosen = dict(enumerate(cassette.interactions if take is None else cassette.take(take).interactions))
    if raw or index is not None:
        index = index or 0
        if index not in chosen:
            has = count(len(chosen), "interaction")
            advice = f"; use --index 0 to {len(chosen) - 1}" if chosen else ""
            raise FieldtapeError(f"There is no interaction {index} in {shown}: it has {has}{advice}.")
        chosen = {index: chosen[index]}
    if take is not None and not 0 <= take < cassette.takes:
        raise FieldtapeError(f"There is no take {take} in {shown}: it has {cassette.takes}, counted from 0.")
    if raw:
        [interaction] = chosen.values()
        streams = KINDS[interaction.kind].streams_of(interaction)
        if raw not in streams:
            say(f"interaction {index} has no {raw}. Its streams are {', '.join(streams)}.", label="note")
        sys.stdout.buffer.write(interaction.stream(raw))
        sys.stdout.buffer.flush()
    elif as_json:
        out(json_view.to_json(cassette, status, chosen.values(), settings))
    else:
        from ..output.cassette_view import View

        summarises = cassette.takes > 1 and index is None and take is None and not for_diff
        View(settings, for_diff=for_diff).cassette(cassette, status, None if summarises else chosen)
