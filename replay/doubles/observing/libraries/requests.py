"""Observe the adapters that tests define for requests, and read its objects for its mocking libraries."""

from typing import Any

from .....cassettes.model import Interaction
from ..calls import http_call
from ..places import made_at, project_path
from .watcher import Seen, Watcher

_BUILDERS = ("__init__", "build_response", "create_response")


def install(watcher: Watcher, requests: Any) -> None:
    """Note each response that test code built, and a session got."""

    def built(seen: Seen) -> None:
        frame: Any = seen.caller
        while not project_path(watcher.root, frame.f_code.co_filename):
            if frame.f_code.co_name not in _BUILDERS:
                return
            frame = frame.f_back
        watcher.remember(seen.args[0], made_at(watcher.root, frame))

    def sent(seen: Seen) -> None:
        is_answer = seen.error is None or isinstance(seen.error, OSError)
        if is_answer and not seen.passed_on and (places := watcher.in_tests(seen)):
            watcher.answered(places, "requests adapter", exchange(seen.argument(1, "request"), seen))

    watcher.after(requests.Response, "__init__", built)
    watcher.after(requests.Session, "send", sent)


def exchange(request: Any, seen: Seen) -> Interaction:
    """Describe a prepared request, and the result of `seen`: a response of requests or of urllib3."""
    asked = request.method, request.url, request.headers, request.body
    if seen.error:
        return http_call(*asked, error=seen.error)
    parts: dict[str, Any] = seen.result.__dict__
    body = parts.get("_content")
    if not isinstance(body, bytes):
        raw = parts.get("raw", seen.result)
        body = getattr(raw, "_fp", raw)
    status = parts.get("status_code") or parts.get("status")
    return http_call(*asked, status=status, response_headers=seen.result.headers, body=body)
