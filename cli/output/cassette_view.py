"""A cassette as `show` prints it for people."""

import json

from ...cassettes._base import clock
from ...cassettes._base.quantities import count, stamp
from ...cassettes._base.text import printable, shorten, to_bytes, to_text
from ...cassettes.kinds import KINDS, PROCESS, mcp
from ...cassettes.model import UNDATED, Cassette, Interaction
from ...cassettes.protocols import framing, terminal
from ...cassettes.protocols.models import Message, ModelCall
from ...cassettes.protocols.sqlite import RowChange
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands
from ...replay.audit import cassette_rules
from .terminal import out, table

_MOST_LINES = 200
_WIDEST_LINE = 2000


class View:
    """Prints cassettes. `for_diff` leaves nothing out, but for what changes without the cassette."""

    def __init__(self, settings: Settings, *, for_diff: bool = False) -> None:
        self._settings = settings
        self._for_diff = for_diff
        self._most_lines = 10**9 if for_diff else _MOST_LINES

    def cassette(self, cassette: Cassette, status: str, chosen: dict[int, Interaction] | None) -> None:
        """Print a cassette's head, and the chosen interactions, or else what its takes have in common."""
        fixture = cassette_rules.fixture_of(cassette, self._settings, now := clock.now())
        dated = f"{'claimed' if cassette.claim else 'captured'}: {cassette_rules.date_of(fixture, now)}"
        table([(cassette.trust,) if self._for_diff else (status, fixture.path, dated)])
        if cassette.note:
            out(f"note: {cassette.note}")
        if cassette.do_not_repeat:
            out("It is marked as not to be repeated.")
        if cassette.faults:
            out(f"It was recorded with faults in place: {', '.join(cassette.faults)}")
        if chosen is None:
            self._takes(cassette)
        for number, interaction in (chosen or {}).items():
            kind, source = KINDS[interaction.kind], interaction.source
            out(f"\n[{number}] {kind.title(interaction.request)}")
            facts = {
                "result": kind.result(interaction),
                "take": str(interaction.take) if cassette.takes > 1 else None,
                "captured": None if interaction.captured_at == UNDATED else stamp(interaction.captured_at),
                "source": ", ".join(
                    filter(None, (source.label, source.os, source.container and f"in {source.container}"))
                ),
                "via": source.target,
                "program": " ".join(
                    filter(None, (source.executable, source.sha256 and f"(sha256 {source.sha256[:12]})"))
                ),
                "terminal": interaction.terminal,
                "folder": interaction.request.cwd if PROCESS.owns(interaction) else None,
                "called at": interaction.site,
                "commit": source.commit and source.commit[:12],
                "redacted": ", ".join(each for each in interaction.redacted if each != "literal:"),
            }
            table([(f"    {label}", text) for label, text in facts.items() if text])
            if interaction.model:
                self._conversation(interaction.model)
            tools = mcp.tools_called(interaction)
            if tools:
                out("    tools called")
                lines = (
                    f"{_call(each.name, each.arguments)} -> {shorten(_result(each), 200)}" for each in tools
                )
                self._lines("\n".join(lines).encode(errors="replace"), "--json")
            if interaction.terminal:
                self._terminal(interaction)
            elif not interaction.model or kind.failed(interaction) or self._for_diff:
                self._streams(interaction, brief=bool(tools) and not self._for_diff)
            self._files(interaction)
            for surprise in kind.surprises(interaction):
                out(f"    note: {surprise}")
        if cassette.trust == "sealed" and not self._for_diff:
            out(f"\nTo capture it again: {capture_commands.capture_again(cassette, self._settings)}")

    def _takes(self, cassette: Cassette) -> None:
        out(f"{cassette.takes} takes, of {cassette.replaces}. --take N shows one.")
        from ...replay.drift import constancy

        for title, same, varies in constancy.summaries(cassette):
            out(f"\n{printable(title)}")
            for heading, lines in (
                ("the same in every take, and so what to assert", same),
                ("varies", varies),
            ):
                for line in (
                    [f"    {heading}", *(f"      {printable(each)}" for each in lines)] if lines else ()
                ):
                    out(line)

    def _conversation(self, call: ModelCall) -> None:
        answer = [Message(f"answer from {call.name}", call.text, call.tool_calls)] if call.answered else []
        for message in (*call.messages, *answer):
            out(f"    {printable(message.role)}")
            calls = (f"calls {_call(each.name, each.arguments)}" for each in message.tool_calls)
            text = "\n".join(filter(None, (message.text, *calls)))
            self._lines(text.encode(errors="replace"), "--json")

    def _terminal(self, interaction: Interaction) -> None:
        if keys := interaction.stdin:
            out("    typed")
            self._lines(terminal.typed(keys).replace(b"\x03", b"^C").replace(b"\x04", b"^D"), "--raw stdin")
        out(
            f"    screen ({count(len(interaction.stdout), 'byte')}, cleaned; "
            "--raw stdout gives them as they came)"
        )
        self._lines(interaction.screen.encode(errors="replace"), "--json")

    def _files(self, interaction: Interaction) -> None:
        if interaction.watched and not interaction.files:
            out("    changed no watched file")
        for file in interaction.files:
            size = "" if file.content is None else f" ({count(len(file.content), 'byte')})"
            out(f"    {printable(file.change)} {printable(file.path)}{size}")
            if file.rows:
                self._lines("\n".join(map(_row, file.rows)).encode(errors="replace"), "--json")
            elif file.content and b"\0" not in file.content:
                self._lines(file.content, "--json")

    def _streams(self, interaction: Interaction, *, brief: bool) -> None:
        headers: str | None = getattr(
            interaction.request if interaction.path else interaction.outcome, "headers", None
        )
        for stream in KINDS[interaction.kind].streams:
            if stream == "body" and headers:
                out("    headers")
                self._lines(to_bytes(headers), "--json")
            if (data := interaction.stream(stream)) and stream != "compressed":
                ending = "" if data.endswith(b"\n") else ", no final newline"
                if brief and stream != "stderr":
                    out(f"    {stream} ({count(len(data), 'byte')}; --raw {stream} gives them)")
                    continue
                out(f"    {stream} ({count(len(data), 'byte')}{ending})")
                self._lines(data, f"--raw {stream}")

    def _lines(self, data: bytes, for_all: str) -> None:
        if self._for_diff and isinstance(value := framing.json_value(data), dict | list):
            data = json.dumps(value, indent=2, ensure_ascii=False).encode(
                errors="replace"
            )  # a change is one line
        lines = data.removesuffix(b"\n").split(b"\n", self._most_lines)
        for line in lines[: self._most_lines]:
            out(
                f"    | {shorten(to_text(line[: 4 * _WIDEST_LINE]), _WIDEST_LINE)}".rstrip(" ")
                if line
                else "    |"
            )
        if len(lines) > self._most_lines:
            rest = lines[-1].count(b"\n") + 1
            out(f"    ... {count(rest, 'more line')}; {for_all} gives them all")


def _call(name: str, arguments: object) -> str:
    return f"{name}({json.dumps(arguments, ensure_ascii=False)})"


def _result(run: mcp.ToolRun) -> str:
    return "no answer" if run.result is None else " ".join(run.text.split()) or json.dumps(run.result)


def _row(row: RowChange) -> str:
    if isinstance(row.before, dict) and isinstance(row.after, dict):
        moves = (f"{name} {row.before.get(name)!r} -> {new!r}" for name, new in row.after.items())
        return f"{row.table} {row.key!r}: {', '.join(moves)}"
    return f"{row.table} {row.key!r}: " + (f"inserted {row.after}" if row.after else f"deleted {row.before}")
