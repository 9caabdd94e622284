"""Parse OpenAI's chat completions, which many other servers copy."""

from collections.abc import Iterator

from ..loose_json import LooseJson
from .call import Answer, Message, PartialCall, ToolCall

NAME = "openai-chat"
PATH = r"/completions$"


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return any(choice["message"] or choice["delta"] or choice["text"] for choice in event["choices"])


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or a chunk to the answer. Of several choices, the first is the answer."""
    answer.model = event["model"].text or answer.model
    for choice in event["choices"]:
        if choice["index"]:
            continue
        message = choice["message"] or choice["delta"]
        answer.text.append(message["content"].content or message["refusal"].text or choice["text"].text)
        for call in message["tool_calls"]:
            _add_call_fragment(call, answer)


def _add_call_fragment(fragment: LooseJson, answer: Answer) -> None:
    # Some servers repeat the id and name in every fragment, and some give every call the same index.
    index, id = fragment["index"].json, fragment["id"].text
    name, previous = fragment["function"]["name"], answer.calls.get(index)
    if previous and ((id and previous.id and id != previous.id) or (name and not index and not id)):
        # A new call starts, so the previous one gives up its index and keeps its position.
        answer.calls = {object() if key == index else key: call for key, call in answer.calls.items()}
    call = answer.calls.setdefault(index, PartialCall())
    call.id = call.id or id
    call.name = call.name or name.text
    call.arguments += fragment["function"]["arguments"].json


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent."""
    for message in request["messages"]:
        calls = (
            ToolCall.of(call["function"]["name"].text, call["function"]["arguments"].json, call["id"].text)
            for call in message["tool_calls"]
        )
        answers = message["tool_call_id"].text or message["tool_name"].text or None
        role = message["role"].text.replace("developer", "system")
        yield Message(role, message["content"].content, tuple(calls), answers)
    if request["prompt"]:
        yield Message("user", request["prompt"].content)
