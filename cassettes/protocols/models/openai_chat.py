"""Parse OpenAI's chat completions, which many other servers copy."""

from collections.abc import Iterator

from ..http.response import error_in
from ..loose_json import LooseJson
from .call import Answer, Message, PartialCall

NAME = "openai-chat"
PATH = r"/completions$"
_ROLES = {"developer": "system", "function": "tool"}


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return any(choice["message"] or choice["delta"] or choice["text"] for choice in event["choices"])


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or a chunk to the answer. Of several choices, the first is the answer."""
    answer.model = event["model"].text or answer.model
    for choice in event["choices"]:
        answer.has_ended |= bool(choice["finish_reason"])
        if choice["finish_reason"].text == "error":
            answer.error = error_in(choice) or error_in(event) or "the answer ended with an error"
        if choice["index"]:
            continue
        message = choice["message"] or choice["delta"]
        text = message["content"] or message["refusal"] or message["audio"]["transcript"] or choice["text"]
        answer.text.append(text.content)
        for call in _calls(message):
            _add_call_fragment(call, answer)


def _calls(message: LooseJson) -> list[LooseJson]:
    if older := message["function_call"]:
        return list(message["tool_calls"]) or [LooseJson({"index": 0, "function": older.value})]
    return list(message["tool_calls"])


def _call(call: LooseJson) -> PartialCall:
    tool = call["function"] or call["custom"]
    return PartialCall(tool["name"].text, call["id"].text, (tool["input"] or tool["arguments"]).json)


def _add_call_fragment(fragment: LooseJson, answer: Answer) -> None:
    # Some servers repeat the id and name in every fragment, and some give every call the same index.
    index, part = fragment["index"].json, _call(fragment)
    id, name, previous = part.id, part.name, answer.calls.get(index)
    if previous and ((id and previous.id and id != previous.id) or (name and not index and not id)):
        # A new call starts, so the previous one gives up its index and keeps its position.
        answer.calls = {object() if key == index else key: call for key, call in answer.calls.items()}
    call = answer.calls.setdefault(index, PartialCall())
    call.id = call.id or id
    call.name = call.name or name
    call.arguments += part.arguments


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent."""
    for message in request["messages"]:
        calls = tuple(_call(call).finished() for call in _calls(message))
        role = _ROLES.get(message["role"].text, message["role"].text)
        answers = (message["tool_call_id"] or message["tool_name"] or message["name"]).text or None
        yield Message(role, message["content"].content, calls, answers if role == "tool" else None)
    if request["prompt"]:
        yield Message("user", request["prompt"].content)
