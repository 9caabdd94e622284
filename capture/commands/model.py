"""`capture model`: one real prompt, sent as the provider's own SDK would send it."""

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
    asker = Asker(prompt)
    with capture.running(asker.step):
        for _ in capture.each_take():
            asker.ask(capture, None)
    return capture.save()


class Asker:
    """Sends prompts to one model."""

    def __init__(self, prompt: Prompt) -> None:
        api, self._prompt = APIS[prompt.api], prompt
        base_url = (
            prompt.base_url or os.environ.get(f"{prompt.api.upper()}_BASE_URL") or api.base_url
        ).rstrip("/")
        keys = {name: key for name in api.keys if (key := os.environ.get(name, "").strip())}
        for name in (name for name, key in keys.items() if re.search(r"[\x00-\x1f]", key)):
            raise FieldtapeError(
                f"{name} has a line break or a control character in it. Export the key alone."
            )
        if not keys and base_url == api.base_url:
            raise FieldtapeError(
                f"{next(iter(api.keys))} is not set. Export it, or give the --base-url of a keyless server."
            )
        lines = [
            *[api.keys[name].format(key) for name, key in keys.items()][:1],
            f"anthropic-version: {_anthropic_version()}" if prompt.api == "anthropic" else "",
            "Content-Type: application/json",
        ]
        self._headers = Headers.parse("\n".join(lines))
        self.url = base_url + api.path
        #: The recipe.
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

    def ask(self, capture: CaptureSession, case: Case | None) -> None:
        """Send the prompt, or a case of a golden set, as a draft of the capture."""
        prompt, asked = self._prompt, case or Case("", {"prompt": self._prompt.prompt})
        own = asked.fields.get("request", {})
        body = json.dumps(_body(prompt, asked) | own, ensure_ascii=False).encode(errors="backslashreplace")
        # Anthropic demands max_tokens. Where it was ours and not the user's, any value in a test must match.
        is_ours = prompt.api == "anthropic" and not prompt.max_tokens and "max_tokens" not in own
        exchange(
            capture,
            Request("POST", self.url, self._headers, body),
            lambda _: None,
            case=case.line if case else None,
            unmatched=("max_tokens",) if is_ours else (),
        )


def _anthropic_version() -> str:
    """The version of the API that the installed SDK asks for, since that is what will read the answer."""
    try:
        return import_module("anthropic").Anthropic(api_key="unused").default_headers["anthropic-version"]
    except ImportError:
        return "2023-06-01"


def _body(prompt: Prompt, case: Case) -> dict[str, Any]:
    messages, system = list(case.messages), case.fields.get("system", prompt.system)
    body: dict[str, Any] = {"model": prompt.model, "messages": messages, "max_tokens": prompt.max_tokens}
    if prompt.api == "anthropic":
        body |= {"system": system, "max_tokens": prompt.max_tokens or _ANTHROPIC_MAX_TOKENS}
    elif system:
        messages.insert(0, {"role": "system", "content": system})
    return {key: value for key, value in {**body, "stream": prompt.stream}.items() if value}
