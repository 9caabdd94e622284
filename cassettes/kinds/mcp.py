"""Find the tools that an MCP client called, on stdio or over HTTP."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
    #: It repeats a call whose server asked for more input.
    is_another_round: bool = False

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
    last_input = max((number for number, event in enumerate(events) if event.channel == "stdin"), default=0)
    for number, (at, channel, data) in enumerate(events):
        if channel in partial and data:
            *lines, rest = data.split(b"\n")
            for line in lines:
                yield Event(at, channel, bytes(partial[channel] + line) + b"\n")
                partial[channel].clear()
            partial[channel] += rest
            if channel == "stdin" and number == last_input and partial[channel]:  # It has no line end.
                yield Event(at, channel, bytes(partial.pop(channel)))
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
    if interaction.url:
        answers = [jsonrpc.Message(b"", value) for value in framing.messages(received)]
    else:
        answers = jsonrpc.messages(received)
    responses = (answer for answer in answers if answer.value and not answer.method)
    results = {rpc.id: rpc.value.get("result", rpc.value.get("error")) for rpc in responses}
    lines = [event for event in by_line(interaction.events) if event.channel == "stdin"]
    runs: list[ToolRun] = []
    for at, _, data in lines or [Event(0, "sent", sent)]:
        for request in (jsonrpc.Message(b"", value) for value in framing.messages(data)):
            if request.method == "tools/call":
                name, arguments = request.at("params", "name"), request.at("params", "arguments")
                result = results.get(request.id)
                runs.append(ToolRun(str(name), arguments or {}, result, at, request.is_another_round))
    return last_rounds(runs)


def last_rounds(runs: Sequence[ToolRun]) -> list[ToolRun]:
    """Leave out each call that the client went on to repeat with more input, since the two are one."""
    kept = dict(enumerate(runs))
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for number, run in enumerate(runs):
        same = waiting[json.dumps([run.name, run.arguments], sort_keys=True)]
        if run.is_another_round and same:
            kept[number] = replace(run, is_another_round=kept.pop(same.popleft()).is_another_round)
        if LooseJson(run.result)["resultType"].text == "input_required":
            same.append(number)
    return list(kept.values())
