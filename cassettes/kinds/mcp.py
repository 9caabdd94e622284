"""The tools that an MCP client called, on stdio or over HTTP."""

from dataclasses import dataclass
from typing import Any

from ..model import Interaction
from ..protocols import framing, jsonrpc
from ..protocols.loose_json import Loose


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
        return self.result is None or any(Loose(self.result)[key] for key in ("isError", "code"))

    @property
    def text(self) -> str:
        """The words of the result."""
        return Loose(self.result)["content"].content or Loose(self.result)["message"].text


def tools_called(interaction: Interaction) -> list[ToolRun]:
    """The tool calls of an interaction, in the order in which they were sent."""
    sent, answered = interaction.stdin or interaction.sent, interaction.stdout or interaction.body
    if b'"jsonrpc"' not in sent:
        return []
    answers = framing.messages(answered if interaction.url else b"\n" + answered + b"\n-")
    responses = (jsonrpc.Message(b"", each) for each in answers if "method" not in each)
    results = {each.id: each.value.get("result", each.value.get("error")) for each in responses}
    lines = [each for each in jsonrpc.by_line(interaction.events) if each.channel == "stdin"]
    timed = [(at, value) for at, _, data in lines or [(0, "", sent)] for value in framing.messages(data)]
    return [
        ToolRun(
            str(each.at("params", "name")), each.at("params", "arguments") or {}, results.get(each.id), at
        )
        for at, each in ((at, jsonrpc.Message(b"", value)) for at, value in timed)
        if each.method == "tools/call"
    ]
