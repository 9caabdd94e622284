"""Parse Anthropic's Messages API."""

from collections.abc import Iterator

from ..loose_json import LooseJson
from .call import Answer, Message, PartialCall, ToolCall

NAME = "anthropic"
PATH = r"/messages$"


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    kind = event["type"].text
    return kind == "message_start" or (kind == "message" and event["role"].text == "assistant")


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or an event to the answer."""
    message, delta, index = event["message"] or event, event["delta"], event["index"].json
    answer.model = message["model"].text or answer.model
    answer.has_ended |= event["type"].text == "message_stop"
    for block in (*message["content"], event["content_block"]):
        if block["type"].text == "text":
            answer.text.append(block["text"].text)
        elif block["type"].text == "fallback" and event["content_block"]:  # Another model takes over.
            answer.model = block["to"]["model"].text or answer.model
        elif block["type"].text.endswith("tool_use"):
            arguments = block["input"].json if block["input"] else ""  # `{}` until the fragments come
            answer.calls[index or object()] = PartialCall(block["name"].text, block["id"].text, arguments)
    answer.text.append(delta["text"].text)
    if index in answer.calls:
        answer.calls[index].arguments += delta["partial_json"].text


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent, with each tool result as one of its own."""
    if request["system"]:
        yield Message("system", request["system"].content)
    for message in request["messages"]:
        calls: list[ToolCall] = []
        rest: list[object] = []
        for block in message["content"]:
            if block["type"].text.endswith("tool_result"):
                if calls:  # The result of a server's own tool stands in the same message as its call.
                    yield Message(message["role"].text, LooseJson(rest).content, tuple(calls))
                    calls, rest = [], []
                yield Message("tool", block["content"].result, answers=block["tool_use_id"].text)
            elif block["type"].text.endswith("tool_use"):
                calls.append(ToolCall.of(block["name"].text, block["input"].json, block["id"].text))
            else:
                rest.append(block.value)
        if (text := message["content"].text or LooseJson(rest).content) or calls:
            yield Message(message["role"].text, text, tuple(calls))
