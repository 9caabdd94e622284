"""`fieldtape show`."""

import base64
import json
import sys
from typing import Any

import click

from ..cassettes import clock, freshness, names, reading, recipes
from ..cassettes.errors import FieldtapeError
from ..cassettes.model import Cassette, Interaction
from ..cassettes.protocols import KINDS
from ..cassettes.quantities import count, stamp
from ..cassettes.settings import Settings, load_settings
from ..cassettes.text import shorten, to_text
from . import options
from .terminal import out, say, table

_STREAMS = list(dict.fromkeys(stream for kind in KINDS.values() for stream in kind.streams))
_MOST_LINES = 200
_WIDEST_LINE = 2000


@click.command("show")
@click.argument("name")
@click.option(
    "--raw", type=click.Choice(_STREAMS, case_sensitive=False), help="Write one stream's exact bytes."
)
@click.option(
    "--index", type=int, metavar="N", help="Only this interaction, counted from 0.  [default with --raw: 0]"
)
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@options.folder
def command(name: str, raw: str | None, index: int | None, as_json: bool, folder: str | None) -> None:
    """Show the cassette NAME, which may also be a file's path.

    \b
    Example:
      fieldtape show triage
      fieldtape show triage --raw stdout | jq .
    """
    if raw and as_json:
        raise click.UsageError("Choose --raw or --json, not both.")
    settings = load_settings(folder)
    cassette = reading.read(names.locate_existing(name, settings), settings)
    if cassette.trust != "sealed":
        why, fix = reading.distrust(cassette, settings)
        say(f"{settings.relative(cassette.path)} {why}.\n{fix}", label="warning")
    chosen = dict(enumerate(cassette.interactions))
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
    status = freshness.status(cassette, settings.max_age, clock.now())
    if raw:
        sys.stdout.buffer.write(chosen[index or 0].stream(raw))
        sys.stdout.buffer.flush()
    elif as_json:
        out(json.dumps(_as_json(cassette, status, list(chosen.values()), settings), indent=2))
    else:
        _print(cassette, status, chosen, settings)


def _as_json(
    cassette: Cassette, status: str, interactions: list[Interaction], settings: Settings
) -> dict[str, Any]:
    return {
        "name": cassette.name,
        "path": settings.relative(cassette.path),
        "status": status,
        "replaces": cassette.replaces,
        "captured_at": cassette.captured_at and stamp(cassette.captured_at),
        "note": cassette.note,
        "recipe": cassette.recipe,
        "interactions": [
            {
                "kind": each.kind,
                "captured_at": stamp(each.captured_at),
                "source": vars(each.source),
                "site": each.site,
                "redacted": each.redacted,
                "request": each.request,
                "outcome": each.outcome,
                **{stream: _text_or_base64(each.stream(stream)) for stream in KINDS[each.kind].streams},
            }
            for each in interactions
        ],
    }


def _text_or_base64(data: bytes) -> str | dict[str, str]:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def _print(cassette: Cassette, status: str, chosen: dict[int, Interaction], settings: Settings) -> None:
    now = clock.now()
    captured = (
        freshness.dated(cassette.captured_at, now) if cassette.captured_at and status != "typed" else "never"
    )
    table([(status, settings.relative(cassette.path), f"captured {captured}")])
    if cassette.note:
        out(f"note: {cassette.note}")
    for number, interaction in chosen.items():
        kind, source = KINDS[interaction.kind], interaction.source
        out(f"\n[{number}] {kind.title(interaction.request)}")
        facts = {
            "result": kind.result(interaction),
            "captured": stamp(interaction.captured_at),
            "source": ", ".join(
                filter(None, (source.label, source.os, source.container and f"in {source.container}"))
            ),
            "via": source.target,
            "program": " ".join(
                filter(None, (source.executable, source.sha256 and f"(sha256 {source.sha256[:12]})"))
            ),
            "folder": interaction.request.get("cwd"),
            "called at": interaction.site,
            "commit": source.commit and source.commit[:12],
            "redacted": ", ".join(each for each in interaction.redacted if each != "literal:"),
        }
        table([(f"    {label}", text) for label, text in facts.items() if text])
        for stream in kind.streams:
            if data := interaction.stream(stream):
                _print_stream(stream, data)
        for surprise in kind.surprises(interaction):
            out(f"    note: {surprise}")
    if cassette.trust == "sealed":
        out(f"\nTo capture it again: {recipes.capture_again(cassette, settings)}")


def _print_stream(stream: str, data: bytes) -> None:
    ending = "" if data.endswith(b"\n") else ", no final newline"
    out(f"    {stream} ({count(len(data), 'byte')}{ending})")
    lines = data.removesuffix(b"\n").split(b"\n", _MOST_LINES)
    for line in lines[:_MOST_LINES]:
        out(
            f"    | {shorten(to_text(line[: 4 * _WIDEST_LINE]), _WIDEST_LINE)}".rstrip(" ")
            if line
            else "    |"
        )
    if len(lines) > _MOST_LINES:
        rest = lines[-1].count(b"\n") + 1
        out(f"    ... {count(rest, 'more line')}; --raw {stream} gives them all")
