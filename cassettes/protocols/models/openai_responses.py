"""Parse OpenAI's Responses API."""

from collections.abc import Iterator

from ..http.response import error_in
from ..loose_json import LooseJson
from .call import Answer, Message, PartialCall

NAME = "openai-responses"
PATH = r"/responses$"
#: Where a call has its input. One that has none of these keys has it in fields of its own.
_INPUTS = ("arguments", "input", "action", "operation")
_RESULTS = ("output", "outputs", "result", "results", "tools", "error")
_BOOKKEEPING = ("type", "id", "call_id", "name", "status", "caller", "created_by", "execution", "fingerprint")


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return event["object"].text == "response" or event["type"].text.startswith("response.")


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or an event to the answer. Fragments count until a whole response replaces them."""
    kind, item = event["type"].text, event["item"]
    response = event["response"] or event
    answer.model = response["model"].text or answer.model
    answer.has_ended |= kind in ("response.completed", "response.incomplete")
    if kind == "response.failed" or response["status"].text == "failed":
        answer.error = answer.error or error_in(response) or "the response failed"
    if response["output"]:
        answer.text, answer.calls = [], {}
        for item in response["output"]:
            if item["type"].text == "message":
                answer.text += (part["text"].text or part["refusal"].text for part in item["content"])
            elif _is_call(item):
                answer.calls[object()] = _call(item)
    elif kind in ("response.output_text.delta", "response.refusal.delta"):
        answer.text.append(event["delta"].text)
    elif _is_call(item):
        answer.calls[item["id"].text or event["output_index"].json] = _call(item)
    elif kind.endswith(("arguments.delta", "call_input.delta")):
        call = answer.calls.get(event["item_id"].text) or answer.calls.get(event["output_index"].json)
        if call:
            call.arguments += event["delta"].text


def _is_call(item: LooseJson) -> bool:
    return item["type"].text.endswith("_call") or item["type"].text == "program"


def _call(item: LooseJson) -> PartialCall:
    """Read a call. A built-in tool is named by its type, as `shell` is by `shell_call`."""
    name = item["name"].text or item["type"].text.removesuffix("_call")
    given = next((item[key] for key in _INPUTS if item[key].value is not None), None)
    if given is None or (name == "image_generation" and not item["name"]):  # Its `action` is only a word.
        fields = (pair for pair in item.value.items() if pair[0] not in _BOOKKEEPING + _RESULTS)
        given = LooseJson({key: value for key, value in fields if value is not None})
    return PartialCall(name, _id(item), given.json)


def _id(item: LooseJson) -> str:
    return (item["call_id"] or item["id"]).text


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent."""
    if request["instructions"]:
        yield Message("system", request["instructions"].content)
    if request["input"].text:
        yield Message("user", request["input"].text)
    for item in request["input"]:
        result = next((item[key].result for key in _RESULTS if item[key]), "")
        if _is_call(item):
            yield Message("assistant", "", (_call(item).finished(),))
            if result:  # The server ran it.
                yield Message("tool", result, answers=_id(item))
        elif item["type"].text.endswith("_output"):
            yield Message("tool", result, answers=_id(item))
        elif item["role"] and item["type"].text in ("", "message"):
            yield Message(item["role"].text.replace("developer", "system"), item["content"].content)
