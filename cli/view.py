"""A cassette as `show` prints it for people."""

import json

from ..cassettes import clock, recipes
from ..cassettes.model import UNDATED, Cassette, Interaction
from ..cassettes.protocols import KINDS
from ..cassettes.protocols.models import Message, ModelCall
from ..cassettes.quantities import count, stamp
from ..cassettes.settings import Settings
from ..cassettes.text import printable, shorten, to_bytes, to_text
from ..replay.audit import cassette_rules
from .terminal import out, table

_MOST_LINES = 200
_WIDEST_LINE = 2000


def print_cassette(
    cassette: Cassette, status: str, chosen: dict[int, Interaction], settings: Settings
) -> None:
    """Print a cassette's head, and the chosen interactions under their numbers."""
    fixture = cassette_rules.fixture_of(cassette, settings, now := clock.now())
    table(
        [
            (
                status,
                fixture.path,
                f"{'claimed' if cassette.claim else 'captured'}: {cassette_rules.date_of(fixture, now)}",
            )
        ]
    )
    if cassette.note:
        out(f"note: {cassette.note}")
    if cassette.do_not_repeat:
        out("It is marked as not to be repeated.")
    for number, interaction in chosen.items():
        kind, source = KINDS[interaction.kind], interaction.source
        out(f"\n[{number}] {kind.title(interaction.request)}")
        facts = {
            "result": kind.result(interaction),
            "captured": None if interaction.captured_at == UNDATED else stamp(interaction.captured_at),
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
        if interaction.model:
            _print_conversation(interaction.model)
        if not interaction.model or kind.failed(interaction):
            _print_streams(interaction)
        for surprise in kind.surprises(interaction):
            out(f"    note: {surprise}")
    if cassette.trust == "sealed":
        out(f"\nTo capture it again: {recipes.capture_again(cassette, settings)}")


def _print_conversation(call: ModelCall) -> None:
    answer = [Message(f"answer from {call.name}", call.text, call.tool_calls)] if call.answered else []
    for message in (*call.messages, *answer):
        out(f"    {printable(message.role)}")
        calls = (
            f"calls {each.name}({json.dumps(each.arguments, ensure_ascii=False)})"
            for each in message.tool_calls
        )
        text = "\n".join(filter(None, (message.text, *calls)))
        _print_lines(text.encode(errors="replace"), "--json")


def _print_streams(interaction: Interaction) -> None:
    for stream in KINDS[interaction.kind].streams:
        if stream == "body" and (headers := interaction.outcome.get("headers")):
            out("    headers")
            _print_lines(to_bytes(headers), "--json")
        if (data := interaction.stream(stream)) and stream != "compressed":
            ending = "" if data.endswith(b"\n") else ", no final newline"
            out(f"    {stream} ({count(len(data), 'byte')}{ending})")
            _print_lines(data, f"--raw {stream}")


def _print_lines(data: bytes, for_all: str) -> None:
    lines = data.removesuffix(b"\n").split(b"\n", _MOST_LINES)
    for line in lines[:_MOST_LINES]:
        out(
            f"    | {shorten(to_text(line[: 4 * _WIDEST_LINE]), _WIDEST_LINE)}".rstrip(" ")
            if line
            else "    |"
        )
    if len(lines) > _MOST_LINES:
        rest = lines[-1].count(b"\n") + 1
        out(f"    ... {count(rest, 'more line')}; {for_all} gives them all")
