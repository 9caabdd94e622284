"""Parse Ollama's own chat and generate APIs, whole or as JSON lines."""

from collections.abc import Iterator

from ..loose_json import LooseJson
from . import openai_chat
from .call import Answer, Message

NAME = "ollama"
PATH = r"/api/(?:chat|generate)$"


def is_answer(event: LooseJson) -> bool:
    """Whether a message from the server is of this API."""
    return bool(event["model"]) and isinstance(event["done"].value, bool)


def add_event(event: LooseJson, answer: Answer) -> None:
    """Add a response or a line to the answer."""
    answer.model = event["model"].text or answer.model
    answer.has_ended |= bool(event["done"])
    answer.text.append(event["message"]["content"].text or event["response"].text)
    for call in event["message"]["tool_calls"]:
        answer.add_call(call["function"]["name"].text, call["id"].text, call["function"]["arguments"].json)


def conversation(request: LooseJson) -> Iterator[Message]:
    """Yield the messages that were sent."""
    if request["system"]:
        yield Message("system", request["system"].text)
    yield from openai_chat.conversation(request)
