"""Parse OpenAI's Responses API."""

from collections.abc import Iterator

from ..loose_json import LooseJson
from .call import Answer, Message, PartialCall, ToolCall

NAME = "openai-responses"
PATH = r"/responses$"
_CALLS = ("function_call", "custom_tool_call", "mcp_call")


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return event["object"].text == "response" or event["type"].text.startswith("response.")


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or an event to the answer. Fragments count until a whole response replaces them."""
    kind, item = event["type"].text, event["item"]
    response = event["response"] or event
    answer.model = response["model"].text or answer.model
    if response["output"]:
        answer.text, answer.calls = [], {}
        for item in response["output"]:
            if item["type"].text == "message":
                answer.text += (part["text"].text or part["refusal"].text for part in item["content"])
            elif item["type"].text in _CALLS:
                answer.calls[object()] = _call(item)
    elif kind in ("response.output_text.delta", "response.refusal.delta"):
        answer.text.append(event["delta"].text)
    elif item["type"].text in _CALLS:
        answer.calls[item["id"].text or event["output_index"].json] = _call(item)
    elif kind.endswith("arguments.delta"):
        call = answer.calls.get(event["item_id"].text) or answer.calls.get(event["output_index"].json)
        if call:
            call.arguments += event["delta"].text


def _call(item: LooseJson) -> PartialCall:
    return PartialCall(item["name"].text, item["call_id"].text, (item["arguments"] or item["input"]).json)


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent."""
    if request["instructions"]:
        yield Message("system", request["instructions"].content)
    if request["input"].text:
        yield Message("user", request["input"].text)
    for item in request["input"]:
        if item["type"].text in _CALLS:
            call = _call(item)
            yield Message("assistant", "", (ToolCall.of(call.name, call.arguments, call.id),))
        elif item["type"].text.endswith("_call_output"):
            yield Message("tool", item["output"].content, answers=item["call_id"].text)
        elif item["role"]:
            yield Message(item["role"].text.replace("developer", "system"), item["content"].content)
