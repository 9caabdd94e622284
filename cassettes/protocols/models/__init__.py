"""Recognise calls to a model from their traffic, on any host. Only the raw bytes are ever stored."""

import re

from .. import framing
from ..http.response import error_event, error_in
from ..loose_json import LooseJson
from . import anthropic, gemini, ollama, openai_chat, openai_responses
from .call import Answer, Message, ModelCall, ToolCall

_APIS = (openai_chat, openai_responses, anthropic, gemini, ollama)

__all__ = ["Message", "ModelCall", "ToolCall", "recognise"]


def recognise(url: str, sent: bytes, body: bytes, *, read_to_end: bool = True) -> ModelCall | None:
    """Parse a POST as a model call, or return None. The response identifies the API, or else the path."""
    if not sent.lstrip().startswith(b"{"):
        return None
    request, path = LooseJson(framing.json_value(sent)), url.partition("?")[0]
    if not any(request[key] for key in ("messages", "input", "contents", "prompt")):
        return None
    events = [LooseJson(message) for message in framing.messages(body)]
    api = next((api for api in _APIS if any(map(api.is_answer, events))), None)
    is_stream = framing.is_event_stream(body) or api is ollama or ":streamGenerate" in path
    # Unknown messages on a known path may end in a way of their own.
    must_end = is_stream and bool(api) if events else is_stream or bool(request["stream"])
    in_path = re.search(r"/models/([^/:]+):", path)
    asked_for = request["model"].text or (in_path[1] if in_path else "")
    if not api and asked_for:
        api = next((api for api in _APIS if re.search(api.PATH, path)), None)
    if not api:
        return None
    # Not every copy of the chat API gives a reason for finishing, and not every one says [DONE].
    answer = Answer(has_ended=api is openai_chat and body.rstrip().endswith(b"[DONE]"))
    for event in events:
        api.add_event(event, answer)
        answer.error = answer.error or error_in(event)
    error = answer.error or error_event(body)
    if not error and must_end and read_to_end and not answer.has_ended:
        error = "the stream ended before its last event"
    return ModelCall(
        api.NAME,
        answer.model or asked_for,
        bool(answer.model),
        asked_for,
        tuple(api.conversation(request)),
        # JSON can spell half a character, and a stream can put the halves in two events.
        "".join(answer.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace"),
        answer.tool_calls(),
        error,
    )
