"""A provider-independent view of a model call."""

import json
from dataclasses import dataclass, field
from typing import Any

from ..loose_json import LooseJson


@dataclass(frozen=True)
class ToolCall:
    """A tool that the model asked for. `arguments` are parsed, or the model's text if that is not JSON."""

    name: str
    arguments: Any
    id: str | None = None

    @staticmethod
    def of(name: str, arguments: str, id: str = "") -> "ToolCall":
        """Build a call from arguments that are still JSON text."""
        try:
            return ToolCall(name, json.loads(arguments or "{}"), id or None)
        except (ValueError, RecursionError):
            return ToolCall(name, arguments, id or None)


@dataclass(frozen=True)
class Message:
    """One turn of the conversation that was sent. The role is system, user, assistant or tool."""

    role: str
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    #: For a tool's result, the id of the call that it answers, or the tool's name where there are no ids.
    answers: str | None = None


@dataclass(frozen=True)
class ModelCall:
    """What was asked of a model and what it answered, with streamed fragments put together."""

    api: str
    #: The version that answered, or if none did, the model that was asked for.
    name: str
    answered: bool
    asked_for: str
    messages: tuple[Message, ...]
    text: str
    tool_calls: tuple[ToolCall, ...]
    #: The error that the server reported, even in a 200 stream, or that its stream ended too soon.
    error: str | None = None

    @property
    def prompt(self) -> str:
        """All the text that was sent, one message a line."""
        calls = (call for message in self.messages for call in message.tool_calls)
        arguments = [json.dumps(call.arguments, ensure_ascii=False) for call in calls]
        return "\n".join([message.text for message in self.messages] + arguments)

    def openai_messages(self) -> list[dict[str, Any]]:
        """Return the conversation with its answer, as OpenAI's chat messages."""
        converted: list[dict[str, Any]] = []
        waiting: dict[str, str] = {}  # each call that has no result yet, by its id
        answer = [Message("assistant", self.text, self.tool_calls)] if self.answered else []
        for message in (*self.messages, *answer):
            entry: dict[str, Any] = {"role": message.role, "content": message.text}
            for number, call in enumerate(message.tool_calls):
                id = call.id or f"call_{len(converted)}_{number}"
                waiting[id] = call.name
                arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
                function = {"name": call.name, "arguments": arguments}
                tool_call = {"id": id, "type": "function", "function": function}
                entry.setdefault("tool_calls", []).append(tool_call)
            if message.role == "tool":
                fitting = (id for id, name in waiting.items() if message.answers in (id, name, None))
                entry["tool_call_id"] = next(fitting, message.answers or "")
                waiting.pop(entry["tool_call_id"], None)
            converted.append(entry)
        return converted


@dataclass
class PartialCall:
    """A tool call while its fragments arrive."""

    name: str = ""
    id: str = ""
    arguments: str = ""

    def finished(self) -> ToolCall:
        """Return the call, with its arguments parsed."""
        return ToolCall.of(self.name, self.arguments, self.id)


@dataclass
class Answer:
    """An answer while its fragments arrive. Each API keys its tool calls in its own way."""

    model: str = ""
    error: str | None = None
    #: The message has come that ends a stream of this API.
    has_ended: bool = False
    text: list[str] = field(default_factory=list[str])
    calls: dict[object, PartialCall] = field(default_factory=dict[object, PartialCall])
    #: Gemini's pieces of arguments, by the key of their call, until that is whole.
    pieces: dict[int, list[LooseJson]] = field(default_factory=dict[int, list[LooseJson]])

    def add_call(self, name: str, id: str, arguments: str) -> None:
        """Add a call that came whole."""
        self.calls[object()] = PartialCall(name, id, arguments)

    def tool_calls(self) -> tuple[ToolCall, ...]:
        """Return the finished calls."""
        return tuple(call.finished() for call in self.calls.values())
