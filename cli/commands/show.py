"""`fieldtape show`."""

import base64
import json
import sys
from dataclasses import asdict
from typing import Any

import click

from ...capture.git_dates import GitDates
from ...cassettes._base import clock
from ...cassettes._base.quantities import count, stamp
from ...cassettes.errors import FieldtapeError, Unreadable
from ...cassettes.format import records
from ...cassettes.kinds import KINDS, mcp
from ...cassettes.model import UNDATED, Cassette, Interaction
from ...cassettes.settings import Settings, load_settings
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
        out(path.read_text(errors="replace"))  # git gives up on the whole diff if this fails
        return
    status = freshness.status(cassette, settings, clock.now())
    if status in ("edited", "typed"):
        why, fix = reading.distrust(cassette, settings, clock.now())
        say(f"{settings.relative(cassette.path)} {why}.\n{fix}", label="warning")
    chosen = dict(enumerate(cassette.interactions if take is None else cassette.take(take).interactions))
    if raw or index is not None:
        index = index or 0
        if index not in chosen:
            has = f"{count(len(chosen), 'interaction')}" + (
                f"; use --index 0 to {len(chosen) - 1}" if chosen else ""
            )
            raise FieldtapeError(
                f"There is no interaction {index} in {settings.relative(cassette.path)}: it has {has}."
            )
        chosen = {index: chosen[index]}
    summarises = cassette.takes > 1 and index is None and take is None and not (as_json or for_diff)
    if take is not None and not 0 <= take < cassette.takes:
        raise FieldtapeError(
            f"There is no take {take} in {settings.relative(cassette.path)}: it has {cassette.takes}, "
            "counted from 0."
        )
    if raw:
        if raw not in (streams := KINDS[chosen[index or 0].kind].streams):
            say(f"interaction {index} has no {raw}. Its streams are {', '.join(streams)}.", label="note")
        sys.stdout.buffer.write(chosen[index or 0].stream(raw))
        sys.stdout.buffer.flush()
    elif as_json:
        out(
            json.dumps(
                _as_json(cassette, status, list(chosen.values()), settings), indent=2, default=_text_or_base64
            )
        )
    else:
        from ..output.cassette_view import View

        View(settings, for_diff=for_diff).cassette(cassette, status, None if summarises else chosen)


def _as_json(
    cassette: Cassette, status: str, interactions: list[Interaction], settings: Settings
) -> dict[str, Any]:
    return {
        "name": cassette.name,
        "path": settings.relative(cassette.path),
        "status": status,
        "replaces": cassette.replaces,
        "captured_at": cassette.captured_at and stamp(cassette.captured_at),
        "date_source": cassette.date_source,
        "format": cassette.format,
        "note": cassette.note,
        "max_age": cassette.max_age,
        "do_not_repeat": cassette.do_not_repeat,
        "takes": cassette.takes,
        "faults": cassette.faults,
        "recipe": [*map(records.to_data, cassette.recipe)],
        "interactions": [
            {
                "kind": each.kind,
                "take": each.take,
                "captured_at": None if each.captured_at == UNDATED else stamp(each.captured_at),
                "source": vars(each.source),
                "site": each.site,
                "redacted": each.redacted,
                "request": records.to_data(each.request),
                "outcome": {
                    key: value for key, value in records.to_data(each.outcome).items() if key != "watched"
                },
                **{stream: _text_or_base64(each.stream(stream)) for stream in KINDS[each.kind].streams},
                **({"model": asdict(each.model)} if each.model else {}),
                **_views(each),
            }
            for each in interactions
        ],
    }


def _views(interaction: Interaction) -> dict[str, Any]:
    views: dict[str, Any] = {"screen": interaction.screen} if interaction.terminal else {}
    if tools := mcp.tools_called(interaction):
        views["tools"] = [*map(asdict, tools)]
    if interaction.watched:
        views["files"] = [
            {**file._asdict(), "rows": [row._asdict() for row in file.rows]} for file in interaction.files
        ]
    return views


def _text_or_base64(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}
