"""Find the tools that an MCP client called, on stdio or over HTTP."""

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
        """The text of the result or of the error."""
        return LooseJson(self.result)["content"].content or LooseJson(self.result)["message"].text


def by_line(events: Sequence[Event]) -> Iterator[Event]:
    """Yield a process's events with stdin and stdout cut into lines, each timed by its last byte."""
    partial = {"stdin": bytearray(), "stdout": bytearray()}
    at = 0.0
    for at, channel, data in events:
        if channel in partial and data:
            *lines, rest = data.split(b"\n")
            for line in lines:
                yield Event(at, channel, bytes(partial[channel] + line) + b"\n")
                partial[channel].clear()
            partial[channel] += rest
            continue
        if partial.get(channel):
            yield Event(at, channel, bytes(partial[channel]))
            partial[channel].clear()
        yield Event(at, channel, data)
    yield from (Event(at, channel, bytes(rest)) for channel, rest in partial.items() if rest)


def tools_called(interaction: Interaction) -> list[ToolRun]:
    """Return the tool calls of an interaction, in the order in which they were sent."""
    sent, received = interaction.stdin or interaction.sent, interaction.stdout or interaction.body
    if b'"jsonrpc"' not in sent:
        return []
    # The last line keeps stdout from parsing as one JSON value, so that it is read line by line.
    values = framing.messages(received if interaction.url else b"\n" + received + b"\n-")
    responses = (jsonrpc.Message(b"", value) for value in values if "method" not in value)
    results = {rpc.id: rpc.value.get("result", rpc.value.get("error")) for rpc in responses}
    lines = [event for event in by_line(interaction.events) if event.channel == "stdin"]
    runs: list[ToolRun] = []
    for at, _, data in lines or [Event(0, "sent", sent)]:
        for request in (jsonrpc.Message(b"", value) for value in framing.messages(data)):
            if request.method == "tools/call":
                name, arguments = request.at("params", "name"), request.at("params", "arguments")
                runs.append(ToolRun(str(name), arguments or {}, results.get(request.id), at))
    return runs
