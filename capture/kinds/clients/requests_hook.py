"""A short cut for requests: an ordinary recorded answer is handed straight to its adapter.

Writing and parsing HTTP takes most of a replayed call's time. Whatever urllib3 would have a say in (retries,
cookies, streams, proxies, failures) still goes the long way, through the hook on http.client.
"""

from __future__ import annotations

import http.client
import io
import logging
import operator
import os
import re
import sys
from collections.abc import Callable
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, SimpleNamespace
from typing import Any

from ....cassettes._base.text import to_bytes
from ....cassettes.model import Interaction
from ....cassettes.protocols.http.matching import split_url
from ...tape.call import Draft, Script
from ...tape.patches import Patches
from ...tape.provenance import Provenance
from ..http import wire
from ..http.call import HttpCall, tape_for
from ..http.response_player import Reply

_Function = Callable[..., Any]

# http.client refuses, fills in or rewrites anything else.
_PLAIN_REQUEST = re.compile(r"(?:(?!host:|expect:|transfer-encoding:)[a-z\d-]++: [!-~][ -~]*+\n)*+")
_NOT_PLAIN_RESPONSE = re.compile(r"(?m)^(?:set-cookie|retry-after|content-encoding|transfer-encoding)")
_HOMES = ("requests.", "urllib3.", "http.client")
_log = logging.getLogger("urllib3.connectionpool")


def install(patches: Patches, adapters: Any) -> None:
    """Hook the adapter, unless a mock has taken its place."""
    if not _is_its_own(adapters.HTTPAdapter.send):
        return
    below = _Below()

    def hook(send: _Function) -> _Function:
        def hooked(adapter: Any, request: Any, *args: Any, **options: Any) -> Any:
            __tracebackhide__ = True
            if (
                not args
                and type(adapter) is adapters.HTTPAdapter
                and (tape := tape_for(request.url))
                and tape.offline
                and _are_plain(**options)
                and not (options.get("proxies") and adapters.select_proxy(request.url, options["proxies"]))
                and (parts := _parts_of(request))
                and below.is_untouched(adapter)
            ):
                call = _Call(tape, *parts)
                call.adapter, call.given = adapter, request
                if (response := tape.answer_if(call, call.suits)) is not None:
                    return response
            return send(adapter, request, *args, **options)

        return hooked

    patches.wrap(adapters.HTTPAdapter, "send", hook)


def _is_its_own(part: Any) -> bool:
    """Whether a class's attribute is as requests, urllib3 or http.client have it, our own hooks aside."""
    part = part.__func__ if isinstance(part, staticmethod | classmethod) else part  # pyright: ignore
    if isinstance(part, type):
        return part.__module__.startswith((*_HOMES, "queue"))
    if type(part) is not FunctionType:  # pyright: ignore[reportUnknownArgumentType]
        return isinstance(part, BuiltinFunctionType) or not callable(part)  # pyright: ignore[reportUnknownArgumentType]
    home: str = part.__globals__.get("__name__", "")
    return _is_its_own(vars(part).get("wraps")) if home.startswith("fieldtape.") else home.startswith(_HOMES)


class _Below:
    """All that the short cut passes by. A mock, a tracer or a log in any of it must see the call."""

    def __init__(self) -> None:
        self._verdict: tuple[list[Any], bool] = [], False

    def is_untouched(self, adapter: Any) -> bool:
        if (manager := adapter.poolmanager).__class__ is not sys.modules["urllib3"].PoolManager:
            return False
        pools = [*manager.pool_classes_by_scheme.values()]
        connections = [each.ConnectionCls for each in pools]
        if any(getattr(each, "debuglevel", 0) for each in connections) or _log.isEnabledFor(logging.DEBUG):
            return False
        if any(map(callable, (*adapter.__dict__.values(), *manager.__dict__.values()))):
            return False
        classes: list[type] = [
            type(adapter),
            manager.__class__,
            *pools,
            *connections,
            http.client.HTTPConnection,
        ]
        parts: list[Any] = [*classes]
        for each in classes:
            parts += vars(each).values()
        judged, verdict = self._verdict
        if len(parts) != len(judged) or not all(map(operator.is_, parts, judged)):
            self._verdict = parts, (verdict := all(map(_is_its_own, parts)))
        return verdict


def _are_plain(
    stream: object = False,
    timeout: Any = None,
    verify: object = True,
    cert: object = None,
    proxies: object = None,
    **unknown: object,
) -> bool:
    limits: Any = timeout if type(timeout) is tuple and len(timeout) == 2 else [timeout]  # pyright: ignore
    return (
        not (stream or cert or unknown)
        and (verify is True or (isinstance(verify, str) and os.path.exists(verify)))
        and all(each is None or (type(each) in (int, float) and each > 0) for each in limits)
    )


def _parts_of(request: Any) -> tuple[str, str, list[tuple[bytes, bytes]], bytes] | None:
    """A request as it would be on the wire, if that is plain to see."""
    body, headers = request.body or b"", request.headers
    body = body.encode() if type(body) is str and body.isascii() else body
    if type(body) is not bytes or "accept-encoding" not in headers or "user-agent" not in headers:
        return None
    if headers.get("content-length", "0") != str(len(body)):
        return None
    pairs = [*headers.items()]
    if not all(type(name) is type(value) is str for name, value in pairs):
        return None
    block = "".join([f"{name}: {value}\n" for name, value in pairs])
    if (
        not _PLAIN_REQUEST.fullmatch(block.lower())
        or "@@@SKIP_HEADER" in block
        or block.count("\n") != len(pairs)
    ):
        return None
    host = b"Host", to_bytes(split_url(request.url)[1])
    return (
        request.method,
        request.url,
        [host, *[(name.encode(), value.encode()) for name, value in pairs]],
        body,
    )


class _Call(HttpCall[Any]):
    adapter: Any
    given: Any

    def suits(self, recording: Interaction) -> bool:
        outcome = recording.outcome
        headers: str = outcome.get("headers", "")
        return (
            "status" in outcome
            and outcome.keys() <= {"status", "reason", "headers"}
            and outcome["status"] >= 200
            and (headers + outcome.get("reason", "")).isascii()
            and headers.count("\n") < 100  # past which http.client gives up
            and not _NOT_PLAIN_RESPONSE.search(headers.lower())
            and not self.adapter.max_retries.is_retry(self.given.method, outcome["status"])
        )

    def record(self, draft: Draft, provenance: Provenance) -> Any:
        raise AssertionError("`answer_if` only plays.")

    def play(self, script: Script) -> Any:
        reply, urllib3 = Reply(script), sys.modules["urllib3"]
        raw = urllib3.HTTPResponse(
            io.BytesIO(b"".join([step for step in reply.steps() if isinstance(step, bytes)])),
            reply.headers,
            reply.outcome["status"],
            11,
            reason=reply.outcome.get("reason", "").strip(),
            preload_content=False,
            decode_content=False,
            retries=self.adapter.max_retries,
            request_method=self.given.method,
            request_url=self.given.path_url if hasattr(urllib3, "BaseHTTPResponse") else None,  # from 2.0 on
        )
        raw.version_string, raw._original_response = "HTTP/1.1", _Original(reply)
        return self.adapter.build_response(self.given, raw)


class _Original:
    """http.client's response, which few callers look at, and so is parsed only for those.

    It counts as false, or requests would search it for cookies, of which it has none.
    """

    def __init__(self, reply: Reply) -> None:
        self._reply = reply

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # as a copy asks, before it has a reply
            raise AttributeError(name)
        return getattr(self._parsed, name)

    @cached_property
    def _parsed(self) -> http.client.HTTPResponse:
        head = wire.head(self._reply.outcome, self._reply.headers)
        line: Any = SimpleNamespace(makefile=lambda *_: io.BytesIO(head))  # pyright: ignore
        with http.client.HTTPResponse(line, method=self._reply.method) as response:
            response.begin()
        return response
