"""The tools that an MCP client called, on stdio or over HTTP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..model import Event, Interaction
from ..protocols import framing, jsonrpc
from ..protocols.loose_json import LooseJson


@dataclass(frozen=True)
class ToolRun:
    """One `tools/call`. `result` is the server's result or error object, or None if none came."""

    name: str
    arguments: Any
    result: Any
    #: When it was sent, in seconds from the start of its interaction.
    at: float = 0

    @property
    def failed(self) -> bool:
        """Whether the answer was an error, or none came."""
        return self.result is None or any(LooseJson(self.result)[key] for key in ("isError", "code"))

    @property
    def text(self) -> str:
        """The words of the result."""
        return LooseJson(self.result)["content"].content or LooseJson(self.result)["message"].text


def by_line(events: Sequence[Event]) -> Iterator[Event]:
    """A process's events with stdin and stdout cut into whole lines, each where it became whole."""
    held = {"stdin": bytearray(), "stdout": bytearray()}
    at = 0.0
    for at, channel, data in events:
        if channel in held and data:
            *lines, rest = data.split(b"\n")
            for line in lines:
                yield Event(at, channel, bytes(held[channel] + line) + b"\n")
                held[channel].clear()
            held[channel] += rest
            continue
        if held.get(channel):
            yield Event(at, channel, bytes(held[channel]))
            held[channel].clear()
        yield Event(at, channel, data)
    yield from (Event(at, channel, bytes(rest)) for channel, rest in held.items() if rest)


def tools_called(interaction: Interaction) -> list[ToolRun]:
    """The tool calls of an interaction, in the order in which they were sent."""
    sent, answered = interaction.stdin or interaction.sent, interaction.stdout or interaction.body
    if b'"jsonrpc"' not in sent:
        return []
    answers = framing.messages(answered if interaction.url else b"\n" + answered + b"\n-")
    responses = (jsonrpc.Message(b"", each) for each in answers if "method" not in each)
    results = {each.id: each.value.get("result", each.value.get("error")) for each in responses}
    lines = [each for each in by_line(interaction.events) if each.channel == "stdin"]
    timed = [(at, value) for at, _, data in lines or [(0, "", sent)] for value in framing.messages(data)]
    return [
        ToolRun(
            str(each.at("params", "name")), each.at("params", "arguments") or {}, results.get(each.id), at
        )
        for at, each in ((at, jsonrpc.Message(b"", value)) for at, value in timed)
        if each.method == "tools/call"
    ]
