"""Deliver inbound messages to a URL, an ASGI app, a WSGI app or a function."""

import asyncio
import contextvars
import inspect
from collections.abc import Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ....cassettes._base.text import printable, to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import HTTP
from ....cassettes.model import Interaction
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.settings import Settings
from ..http import fetch, sending
from . import apps
from .webhook_signatures import Signer

_APP_TIMEOUT = 60
_CONTENT_TYPES: dict[object, str] = {str: "text/plain; charset=utf-8", bytes: "application/octet-stream"}


@dataclass(frozen=True)
class Delivery:
    """Some messages, and where they go."""

    messages: Sequence[Interaction]
    target: Any
    sign: Signer | None
    path: str | None
    settings: Settings

    def run(self) -> list[Any]:
        """Deliver the messages in order, and return the answers."""
        if isinstance(self.target, str):
            return [self._to_url(request) for request in self._requests()]
        if self._interface() == "wsgi":
            return [apps.to_wsgi(self.target, request) for request in self._requests()]
        if self._interface() == "asgi" or inspect.iscoroutinefunction(self.target):
            return _run_blocking(self.run_async())
        results = list(self._calls())
        return _run_blocking(_await_all(results)) if any(map(inspect.isawaitable, results)) else results

    async def run_async(self) -> list[Any]:
        """Deliver the messages in order on the caller's event loop, and return the answers."""
        if isinstance(self.target, str) or self._interface() == "wsgi":
            return await asyncio.to_thread(self.run)
        if self._interface() == "function":
            return await _await_all(self._calls())
        async with apps.lifespan(self.target) as state:
            return [await apps.to_asgi(self.target, request, state) for request in self._requests()]

    def _parameters(self) -> list[inspect.Parameter]:
        if not callable(self.target):
            raise FieldtapeError(
                f"Cannot deliver to a {type(self.target).__name__}. Give an ASGI or WSGI app, "
                "a URL or a function."
            )
        with suppress(ValueError, TypeError):
            return list(inspect.signature(self.target).parameters.values())
        return []

    def _interface(self) -> str:
        positional = (each for each in self._parameters() if each.kind <= each.POSITIONAL_OR_KEYWORD)
        required = (each.name for each in positional if each.default is each.empty)
        needed = [name for name in required if name not in ("headers", "body")]
        is_binary_function = len(needed) == 2 and inspect.isfunction(self.target)
        if is_binary_function and "env" not in needed[0] and "start" not in needed[1]:
            raise FieldtapeError(
                f"Cannot deliver to {self.target.__name__}, which takes two arguments. Wrap it: "
                "lambda message: ..."
            )
        return {2: "wsgi", 3: "asgi"}.get(len(needed), "function")

    def _calls(self) -> Iterator[Any]:
        names = [each.name for each in self._parameters()]
        # `(body, headers)` is how a function that checks a signature takes a request.
        takes_a_request = names[:1] == ["headers"] or names[:2] == ["body", "headers"]
        keywords = names if takes_a_request else names[1:]
        for message, request in zip(self.messages, self._requests(), strict=True):
            kwargs = {name: getattr(request, name) for name in ("headers", "body") if name in keywords}
            yield self.target(**kwargs) if takes_a_request else self.target(message.message, **kwargs)

    def _requests(self) -> Iterator[apps.Request]:
        for message in self.messages:
            headers = message.headers.without("transfer-encoding", "content-length", "expect")
            body = message.body
            if not message.method:
                content_type = _CONTENT_TYPES.get(message.message.__class__, "application/json")
                headers.append(("Content-Type", content_type))
            if body or message.method != "GET":
                headers.append(("Content-Length", str(len(body))))
            signed = self.sign(body, headers) if self.sign else dict[str, str]()
            headers = Headers([*headers.without(*(name.lower() for name in signed)), *signed.items()])
            path = quote(to_bytes(self.path or message.path or "/"), "%/:?[]@!$&'()*+,;=~")
            yield apps.Request(message.method or "POST", path, headers, body)

    def _to_url(self, request: apps.Request) -> apps.Answer:
        url = fetch.app_url(self.target, request.path)
        headers = request.headers.without("host", "connection")
        body = request.body if "content-length" in headers else None
        outgoing = sending.Request(request.method, url, headers, body)
        answer = fetch.fetch(outgoing, _APP_TIMEOUT, self.settings.max_stream)
        if answer.status is None:
            raise FieldtapeError(
                printable(f"No answer from {self.target}: {HTTP.result(answer)}. Check that the app is up.")
            )
        return apps.Answer(answer.status, answer.headers, answer.body)


async def _await_all(results: Any) -> list[Any]:
    return [await each if inspect.isawaitable(each) else each for each in results]


def _run_blocking(work: Coroutine[Any, Any, list[Any]]) -> list[Any]:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # The caller is blocking this thread's loop, so use another thread.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(contextvars.copy_context().run, _run_blocking, work).result()
    return asyncio.run(work)
