"""`capture model`: one real prompt, sent as the provider's own SDK would send it."""

import json
import os
import re
from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any, NamedTuple

from ..cassettes import writing
from ..cassettes.errors import FieldtapeError
from ..cassettes.headers import Headers
from ..cassettes.text import to_bytes
from .kinds.http.senders import Request
from .one_off import OneOff
from .request import exchange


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
    prompt: str
    system: str | None
    max_tokens: int | None
    stream: bool


def capture_prompt(capture: OneOff, prompt: Prompt) -> writing.Saved:
    """Call a model, and store the exchange."""
    api = APIS[prompt.api]
    base_url = (prompt.base_url or os.environ.get(f"{prompt.api.upper()}_BASE_URL") or api.base_url).rstrip(
        "/"
    )
    keys = [
        header.format(key) for name, header in api.keys.items() if (key := os.environ.get(name, "").strip())
    ]
    for name in (name for name in api.keys if re.search(r"[\x00-\x1f]", os.environ.get(name, "").strip())):
        raise FieldtapeError(f"{name} has a line break or a control character in it. Export the key alone.")
    if not keys and base_url == api.base_url:
        raise FieldtapeError(
            f"{next(iter(api.keys))} is not set. Export it, or give the --base-url of a keyless server."
        )
    lines = [
        *keys[:1],
        f"anthropic-version: {_anthropic_version()}" if prompt.api == "anthropic" else "",
        "Content-Type: application/json",
    ]
    body = to_bytes(json.dumps(_body(prompt), ensure_ascii=False))
    step = {"capture": "model", **asdict(prompt), "base_url": base_url != api.base_url and base_url}
    # Anthropic demands max_tokens. Where it was ours and not the user's, any value in a test must match.
    unmatched = ("max_tokens",) if prompt.api == "anthropic" and not prompt.max_tokens else ()
    with capture.running(step):
        request = Request("POST", base_url + api.path, Headers.parse("\n".join(lines)), body)
        exchange(capture, request, lambda _: None, unmatched=unmatched)
    return capture.save()


def _anthropic_version() -> str:
    """The version of the API that the installed SDK asks for, since that is what will read the answer."""
    try:
        return import_module("anthropic").Anthropic(api_key="unused").default_headers["anthropic-version"]
    except ImportError:
        return "2023-06-01"


def _body(prompt: Prompt) -> dict[str, Any]:
    messages = [{"role": "user", "content": prompt.prompt}]
    body: dict[str, Any] = {"model": prompt.model, "messages": messages, "max_tokens": prompt.max_tokens}
    if prompt.api == "anthropic":
        body |= {"system": prompt.system, "max_tokens": prompt.max_tokens or _ANTHROPIC_MAX_TOKENS}
    elif prompt.system:
        messages.insert(0, {"role": "system", "content": prompt.system})
    return {key: value for key, value in {**body, "stream": prompt.stream}.items() if value}
