"""Parse Gemini's generateContent: whole, as server-sent events, or as a JSON array."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .. import framing
from ..loose_json import LooseJson
from .call import Answer, Message, PartialCall, ToolCall

NAME = "gemini"
PATH = r"(?i):(?:stream)?generateContent$"
_STEP = re.compile(r"""\.([^.[]+)|\[['"]([^'"]*)['"]\]|\[(\d{1,9})\]""")


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return bool(event["modelVersion"]) or any(choice["content"]["parts"] for choice in event["candidates"])


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or a chunk to the answer. Thoughts are not part of it."""
    answer.model = event["modelVersion"].text or answer.model
    answer.has_ended |= bool(event["promptFeedback"]["blockReason"])
    for candidate in event["candidates"]:
        answer.has_ended |= bool(candidate["finishReason"])
        if candidate["index"]:
            continue
        for part in candidate["content"]["parts"]:
            if call := _call(part):
                answer.calls[len(answer.calls)] = call
            elif not part["thought"]:
                answer.text.append(part["text"].text)
            for piece in part["functionCall"]["partialArgs"] if answer.calls else ():
                answer.pieces.setdefault(len(answer.calls) - 1, []).append(piece)
            if part["functionCall"].value is not None and not part["functionCall"]["willContinue"]:
                for number, pieces in answer.pieces.items():
                    answer.calls[number].arguments = json.dumps(_arguments(pieces))
                answer.pieces.clear()


def _arguments(pieces: list[LooseJson]) -> Any:
    """Put together streamed arguments: each piece is a value, or more of a text, at a JSON path."""
    root: dict[str, Any] = {"$": None}
    for piece in pieces:
        holder: Any = root
        key: str | int = "$"
        try:
            for name, quoted, index in _STEP.findall(piece["jsonPath"].text)[: framing.DEEPEST]:
                if holder[key] is None:
                    holder[key] = [] if index else {}
                holder, key = holder[key], int(index) if index else name or quoted
                if not index:
                    holder.setdefault(key, None)
                elif key == len(holder):
                    holder.append(None)
            if (text := piece["stringValue"]).value is not None:
                holder[key] = LooseJson(holder[key]).text + text.text
            else:
                number = piece["numberValue"].value
                holder[key] = piece["boolValue"].value if number is None else number
        except (LookupError, TypeError, AttributeError):  # The path contradicts an earlier one.
            continue
    return root["$"] or {}


def _field(part: LooseJson, name: str) -> LooseJson:
    """Read a key in camelCase or in snake_case, since a request may have either."""
    return part[name] or part[re.sub("[A-Z]", r"_\g<0>", name).lower()]


def _call(part: LooseJson) -> PartialCall | None:
    if code := _field(part, "executableCode"):
        given = {key: code[key].value for key in ("language", "code")}
        return PartialCall("code_execution", code["id"].text, json.dumps(given))
    call = _field(part, "functionCall") or _field(part, "toolCall")
    name = (call["name"] or _field(call, "toolName") or _field(call, "toolType")).text
    return PartialCall(name, call["id"].text, call["args"].json) if name else None


def _result(part: LooseJson) -> Message | None:
    if ran := _field(part, "codeExecutionResult"):
        return Message("tool", ran["output"].text, answers=ran["id"].text or "code_execution")
    if result := _field(part, "functionResponse") or _field(part, "toolResponse"):
        answers = result["id"] or result["name"] or _field(result, "toolType")
        return Message("tool", result["response"].json, answers=answers.text)
    return None


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent."""
    if system := _field(request, "systemInstruction"):
        yield Message("system", system["parts"].content)
    for content in request["contents"]:
        role = "assistant" if content["role"].text == "model" else "user"
        calls: list[ToolCall] = []
        rest: list[object] = []
        for part in content["parts"]:
            if result := _result(part):
                if calls:  # The result of a server's own tool stands in the same message as its call.
                    yield Message(role, LooseJson(rest).content, tuple(calls))
                    calls, rest = [], []
                yield result
            elif call := _call(part):
                calls.append(call.finished())
            else:
                rest.append(part.value)
        if rest or calls:
            yield Message(role, LooseJson(rest).content, tuple(calls))
