"""A cassette as `show` prints it for people."""

import json

from ..cassettes import clock, recipes
from ..cassettes.effects import RowChange
from ..cassettes.model import UNDATED, Cassette, Interaction
from ..cassettes.protocols import KINDS, mcp, terminal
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
            "terminal": interaction.request.get("terminal"),
            "folder": interaction.request.get("cwd"),
            "called at": interaction.site,
            "commit": source.commit and source.commit[:12],
            "redacted": ", ".join(each for each in interaction.redacted if each != "literal:"),
        }
        table([(f"    {label}", text) for label, text in facts.items() if text])
        if interaction.model:
            _print_conversation(interaction.model)
        tools = mcp.tools_called(interaction)
        if tools:
            out("    tools called")
            lines = (f"{_call(each.name, each.arguments)} -> {shorten(_result(each), 200)}" for each in tools)
            _print_lines("\n".join(lines).encode(errors="replace"), "--json")
        if interaction.request.get("terminal"):
            _print_terminal(interaction)
        elif not interaction.model or kind.failed(interaction):
            _print_streams(interaction, brief=bool(tools))
        _print_files(interaction)
        for surprise in kind.surprises(interaction):
            out(f"    note: {surprise}")
    if cassette.trust == "sealed":
        out(f"\nTo capture it again: {recipes.capture_again(cassette, settings)}")


def _print_conversation(call: ModelCall) -> None:
    answer = [Message(f"answer from {call.name}", call.text, call.tool_calls)] if call.answered else []
    for message in (*call.messages, *answer):
        out(f"    {printable(message.role)}")
        calls = (f"calls {_call(each.name, each.arguments)}" for each in message.tool_calls)
        text = "\n".join(filter(None, (message.text, *calls)))
        _print_lines(text.encode(errors="replace"), "--json")


def _call(name: str, arguments: object) -> str:
    return f"{name}({json.dumps(arguments, ensure_ascii=False)})"


def _result(run: mcp.ToolRun) -> str:
    return "no answer" if run.result is None else " ".join(run.text.split()) or json.dumps(run.result)


def _print_terminal(interaction: Interaction) -> None:
    if keys := interaction.stdin:
        out("    typed")
        _print_lines(terminal.typed(keys).replace(b"\x03", b"^C").replace(b"\x04", b"^D"), "--raw stdin")
    out(
        f"    screen ({count(len(interaction.stdout), 'byte')}, cleaned; "
        "--raw stdout gives them as they came)"
    )
    _print_lines(interaction.screen.encode(errors="replace"), "--json")


def _print_files(interaction: Interaction) -> None:
    if "watched" in interaction.outcome and not interaction.files:
        out("    changed no watched file")
    for file in interaction.files:
        size = "" if file.content is None else f" ({count(len(file.content), 'byte')})"
        out(f"    {printable(file.change)} {printable(file.path)}{size}")
        if file.rows:
            _print_lines("\n".join(map(_row, file.rows)).encode(errors="replace"), "--json")
        elif file.content and b"\0" not in file.content:
            _print_lines(file.content, "--json")


def _row(row: RowChange) -> str:
    if isinstance(row.before, dict) and isinstance(row.after, dict):
        moves = (f"{name} {row.before.get(name)!r} -> {new!r}" for name, new in row.after.items())
        return f"{row.table} {row.key!r}: {', '.join(moves)}"
    return f"{row.table} {row.key!r}: " + (f"inserted {row.after}" if row.after else f"deleted {row.before}")


def _print_streams(interaction: Interaction, *, brief: bool) -> None:
    for stream in KINDS[interaction.kind].streams:
        if stream == "body" and (
            headers := (interaction.request if interaction.path else interaction.outcome).get("headers")
        ):
            out("    headers")
            _print_lines(to_bytes(headers), "--json")
        if (data := interaction.stream(stream)) and stream != "compressed":
            ending = "" if data.endswith(b"\n") else ", no final newline"
            if brief and stream != "stderr":
                out(f"    {stream} ({count(len(data), 'byte')}; --raw {stream} gives them)")
                continue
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
