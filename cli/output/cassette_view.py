"""Print a cassette for people, as `fieldtape show` does."""

import json
import sys

from ...cassettes._base import clock
from ...cassettes._base.quantities import count, stamp
from ...cassettes._base.text import printable, shell_line, shorten, to_bytes, to_text
from ...cassettes.kinds import KINDS, PROCESS, mcp
from ...cassettes.model import UNDATED, Cassette, Interaction
from ...cassettes.protocols import framing, terminal
from ...cassettes.protocols.models import Message, ModelCall
from ...cassettes.protocols.sqlite import RowChange
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands
from ...replay.audit.rules import cassette_rules
from .terminal import out, table

_MAX_LINES = 200
_MAX_WIDTH = 2000


class View:
    """Prints cassettes. `for_diff` prints every line, and omits what can change on its own, like age."""

    def __init__(self, settings: Settings, *, for_diff: bool = False) -> None:
        self._settings = settings
        self._for_diff = for_diff
        self._max_lines = sys.maxsize if for_diff else _MAX_LINES

    def cassette(self, cassette: Cassette, status: str, chosen: dict[int, Interaction] | None) -> None:
        """Print a cassette's metadata, and the chosen interactions, or else what its takes have in common."""
        now = clock.now()
        fixture = cassette_rules.fixture_of(cassette, self._settings, now)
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
            self._interaction(number, interaction, show_take=cassette.takes > 1)
        if cassette.trust == "sealed" and not self._for_diff:
            out(f"\nTo capture it again: {capture_commands.capture_again(cassette, self._settings)}")

    def _interaction(self, number: int, interaction: Interaction, *, show_take: bool) -> None:
        kind = KINDS[interaction.kind]
        source = interaction.source
        out(f"\n[{number}] {kind.title(interaction.request)}")
        details = {
            "result": kind.result(interaction),
            "take": str(interaction.take) if show_take else None,
            "captured": None if interaction.captured_at == UNDATED else stamp(interaction.captured_at),
            "source": _join(", ", source.label, source.os, source.container and f"in {source.container}"),
            "via": source.target,
            "image": source.image,
            "program": _join(" ", source.executable, source.sha256 and f"(sha256 {source.sha256[:12]})"),
            "terminal": interaction.terminal,
            "folder": interaction.request.cwd if PROCESS.owns(interaction) else None,
            "variables": shell_line(interaction.request.env) if PROCESS.owns(interaction) else None,
            "called at": interaction.site,
            "commit": source.commit and source.commit[:12],
            "redacted": ", ".join(name for name in interaction.redacted if name != "literal:"),
        }
        table([(f"    {label}", text) for label, text in details.items() if text])
        if interaction.model:
            self._conversation(interaction.model)
        if tools := mcp.tools_called(interaction):
            out("    tools called")
            calls = (f"{_call(run.name, run.arguments)} -> {shorten(_result(run), 200)}" for run in tools)
            self._text("\n".join(calls))
        if interaction.terminal:
            self._terminal(interaction)
        elif not interaction.model or kind.failed(interaction) or self._for_diff:
            self._streams(interaction, brief=bool(tools) and not self._for_diff)
        self._files(interaction)
        for surprise in kind.surprises(interaction):
            out(f"    note: {surprise}")

    def _takes(self, cassette: Cassette) -> None:
        out(f"{cassette.takes} takes, of {cassette.replaces}. --take N shows one.")
        from ...replay.drift import constancy

        for title, same, varies in constancy.summaries(cassette):
            out(f"\n{printable(title)}")
            sections = {"the same in every take, and so what to assert": same, "varies": varies}
            for heading, lines in sections.items():
                if lines:
                    out(f"    {heading}")
                for line in lines:
                    out(f"      {printable(line)}")

    def _conversation(self, call: ModelCall) -> None:
        answer = [Message(f"answer from {call.name}", call.text, call.tool_calls)] if call.answered else []
        for message in (*call.messages, *answer):
            out(f"    {printable(message.role)}")
            calls = (f"calls {_call(tool.name, tool.arguments)}" for tool in message.tool_calls)
            self._text(_join("\n", message.text, *calls))

    def _terminal(self, interaction: Interaction) -> None:
        if keys := interaction.stdin:
            out("    typed")
            self._lines(terminal.typed(keys).replace(b"\x03", b"^C").replace(b"\x04", b"^D"), "--raw stdin")
        size = count(len(interaction.stdout), "byte")
        out(f"    screen ({size}, cleaned; --raw stdout gives them as they came)")
        self._text(interaction.screen)

    def _files(self, interaction: Interaction) -> None:
        if interaction.watched and not interaction.files:
            out("    changed no watched file")
        for file in interaction.files:
            size = "" if file.content is None else f" ({count(len(file.content), 'byte')})"
            out(f"    {printable(file.change)} {printable(file.path)}{size}")
            if file.rows:
                self._text("\n".join(map(_row, file.rows)))
            elif file.content and b"\0" not in file.content:
                self._lines(file.content, "--json")

    def _streams(self, interaction: Interaction, *, brief: bool) -> None:
        record = interaction.request if interaction.path else interaction.outcome
        headers: str | None = getattr(record, "headers", None)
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

    def _text(self, text: str) -> None:
        self._lines(text.encode(errors="replace"), "--json")

    def _lines(self, data: bytes, flag: str) -> None:
        if self._for_diff and isinstance(value := framing.json_value(data), dict | list):
            # With one value a line, a small change makes a small diff.
            data = json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace")
        lines = data.removesuffix(b"\n").split(b"\n", self._max_lines)
        for line in lines[: self._max_lines]:
            text = to_text(line[: 4 * _MAX_WIDTH])  # A character takes at most 4 bytes.
            out(f"    | {shorten(text, _MAX_WIDTH)}".rstrip(" "))
        if len(lines) > self._max_lines:
            rest = lines[-1].count(b"\n") + 1
            out(f"    ... {count(rest, 'more line')}; {flag} gives them all")


def _join(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def _call(name: str, arguments: object) -> str:
    return f"{name}({json.dumps(arguments, ensure_ascii=False)})"


def _result(run: mcp.ToolRun) -> str:
    return "no answer" if run.result is None else " ".join(run.text.split()) or json.dumps(run.result)


def _row(row: RowChange) -> str:
    if isinstance(row.before, dict) and isinstance(row.after, dict):
        changes = (f"{name} {row.before.get(name)!r} -> {new!r}" for name, new in row.after.items())
        return f"{row.table} {row.key!r}: {', '.join(changes)}"
    return f"{row.table} {row.key!r}: " + (f"inserted {row.after}" if row.after else f"deleted {row.before}")
