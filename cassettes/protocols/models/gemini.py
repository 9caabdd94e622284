"""Parse Gemini's generateContent: whole, as server-sent events, or as a JSON array."""

from collections.abc import Iterator

from ..loose_json import LooseJson
from .call import Answer, Message, ToolCall

NAME = "gemini"
PATH = r"(?i):(?:stream)?generateContent$"


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return bool(event["modelVersion"]) or any(choice["content"]["parts"] for choice in event["candidates"])


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or a chunk to the answer. Thoughts are not part of it."""
    answer.model = event["modelVersion"].text or answer.model
    for candidate in event["candidates"]:
        if candidate["index"]:
            continue
        for part in candidate["content"]["parts"]:
            if call := part["functionCall"]:
                answer.add_call(call["name"].text, call["id"].text, call["args"].json)
            elif not part["thought"]:
                answer.text.append(part["text"].text)


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent. Keys may be in camelCase or in snake_case."""
    if system := request["systemInstruction"] or request["system_instruction"]:
        yield Message("system", system["parts"].content)
    for content in request["contents"]:
        calls: list[ToolCall] = []
        rest: list[object] = []
        for part in content["parts"]:
            if result := part["functionResponse"] or part["function_response"]:
                yield Message("tool", result["response"].json, answers=(result["id"] or result["name"]).text)
            elif call := part["functionCall"] or part["function_call"]:
                calls.append(ToolCall.of(call["name"].text, call["args"].json, call["id"].text))
            else:
                rest.append(part.value)
        if rest or calls:
            role = "assistant" if content["role"].text == "model" else "user"
            yield Message(role, LooseJson(rest).content, tuple(calls))
