"""`capture model`: send a prompt as the provider's own SDK would, and store the call."""

import json
import os
import re
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from ...cassettes.errors import FieldtapeError
from ...cassettes.format.golden_set import Case
from ...cassettes.model import Step
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.store import writing
from ..kinds.http.sending import Request
from .common import CaptureSession
from .http import exchange


class _Api(NamedTuple):
    base_url: str
    path: str
    #: Each variable that may hold a key, with the headers that carry it.
    keys: dict[str, str]


APIS = {
    "openai": _Api(
        "https://api.openai.com/v1", "/chat/completions", {"OPENAI_API_KEY": "Authorization: Bearer {}"}
    ),
    "anthropic": _Api(
        "https://api.anthropic.com",
        "/v1/messages",
        {
            "ANTHROPIC_API_KEY": "X-Api-Key: {0}\nAuthorization: Bearer {0}",
            "ANTHROPIC_AUTH_TOKEN": "Authorization: Bearer {}",
        },
    ),
}
_ANTHROPIC_MAX_TOKENS = 1024
# OpenAI's reasoning models refuse the old name, and Ollama and others silently ignore the new one.
_OLD_LIMIT, _NEW_LIMIT = "max_tokens", "max_completion_tokens"
_OPENAI_HOST = re.compile(r"https://[^/]*\.(?:openai|azure)\.com[:/]")
_OPENAI_MODEL = re.compile(r"(?:^|[/:])(?:o\d|gpt-\d|chatgpt-|codex-)")


@dataclass(frozen=True)
class Prompt:
    """The options of `capture model`."""

    api: str
    base_url: str | None
    model: str
    prompt: str | None
    system: str | None
    max_tokens: int | None
    stream: bool


def capture_prompt(capture: CaptureSession, prompt: Prompt) -> writing.Saved:
    """Call a model, and store the exchange."""
    client = ModelClient(prompt)
    with capture.running(client.step):
        for _ in capture.each_take():
            client.send(capture, None)
    return capture.save()


class ModelClient:
    """Sends prompts to one model."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        api = APIS[prompt.api]
        base_url = prompt.base_url or os.environ.get(f"{prompt.api.upper()}_BASE_URL") or api.base_url
        base_url = base_url.rstrip("/")
        keys = {name: key for name in api.keys if (key := os.environ.get(name, "").strip())}
        if bad := [name for name, key in keys.items() if re.search(r"[\x00-\x1f]", key)]:
            raise FieldtapeError(
                f"{bad[0]} has a line break or a control character in it. Export the key alone."
            )
        if not keys and base_url == api.base_url:
            raise FieldtapeError(
                f"{next(iter(api.keys))} is not set. Export it, or give the --base-url of a keyless server."
            )
        lines = [api.keys[name].format(key) for name, key in keys.items()][:1]  # Only the first key is sent.
        if prompt.api == "anthropic":
            lines.append(f"anthropic-version: {_anthropic_version()}")
        lines.append("Content-Type: application/json")
        self._headers = Headers.parse("\n".join(lines))
        self.url = base_url + api.path
        is_openai = _OPENAI_HOST.match(self.url) or _OPENAI_MODEL.search(prompt.model)
        self._limit = _NEW_LIMIT if prompt.api == "openai" and is_openai else _OLD_LIMIT
        self._has_sent = False
        self.step = Step(
            capture="model",
            api=prompt.api,
            base_url=None if base_url == api.base_url else base_url,
            model=prompt.model,
            prompt=prompt.prompt,
            system=prompt.system,
            max_tokens=str(prompt.max_tokens) if prompt.max_tokens else None,
            stream=prompt.stream,
        )

    def send(self, capture: CaptureSession, case: Case | None) -> None:
        """Send the prompt, or a case of a golden set, as a draft of the capture."""
        is_first, self._has_sent = not self._has_sent, True
        refusal = self._send(capture, case)
        if is_first and self._prompt.max_tokens and _NEW_LIMIT.encode() in refusal:
            # A gateway or a deployment hides which model it is, but the refusal names the field.
            capture.close_drafts()
            self._limit = _NEW_LIMIT if self._limit == _OLD_LIMIT else _OLD_LIMIT
            self._send(capture, case)

    def _send(self, capture: CaptureSession, case: Case | None) -> bytes:
        """Make one call. Return the answer if it refuses a field of the request."""
        prompt = self._prompt
        sent = case or Case("", {"prompt": prompt.prompt})
        overrides = sent.fields.get("request", {})
        fields = _body(prompt, sent)
        unmatched: tuple[str, ...] = ()
        has_own_limit = _OLD_LIMIT in overrides or _NEW_LIMIT in overrides
        if prompt.max_tokens and not has_own_limit:
            fields[self._limit] = prompt.max_tokens
            unmatched = (f"{_NEW_LIMIT}={_OLD_LIMIT}",) if prompt.api == "openai" else ()
        elif prompt.api == "anthropic" and not has_own_limit:
            # It requires a limit. The user chose none, so any must match.
            fields[_OLD_LIMIT], unmatched = _ANTHROPIC_MAX_TOKENS, (_OLD_LIMIT,)
        body = json.dumps(fields | overrides, ensure_ascii=False)
        request = Request("POST", self.url, self._headers, body.encode(errors="backslashreplace"))
        answer = bytearray()
        outcome = exchange(
            capture,
            request,
            answer.extend,
            case=case.line if case else None,
            unmatched=unmatched,
            chosen_by="capture model",
        )
        return bytes(answer) if outcome.status in (400, 422) and prompt.api == "openai" else b""


def _anthropic_version() -> str:
    """Return the API version that the installed SDK asks for, because that SDK will read the answer."""
    try:
        return import_module("anthropic").Anthropic(api_key="unused").default_headers["anthropic-version"]
    except ImportError:
        return "2023-06-01"


def _body(prompt: Prompt, case: Case) -> dict[str, Any]:
    messages = list(case.messages)
    system = case.fields.get("system", prompt.system)
    body: dict[str, Any] = {"model": prompt.model, "messages": messages}
    if prompt.api == "anthropic":
        body["system"] = system
    elif system:
        messages.insert(0, {"role": "system", "content": system})
    return {key: value for key, value in {**body, "stream": prompt.stream}.items() if value}
