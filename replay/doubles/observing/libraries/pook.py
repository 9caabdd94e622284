"""Observe pook."""

from typing import Any

from ..calls import http_call
from .watcher import Seen, Watcher


def install(watcher: Watcher, pook: Any) -> None:
    """Note each mock that matches a request."""

    def matched(seen: Seen) -> None:
        mock, request = seen.args
        asked = request.method, request.url.geturl(), request.headers, request.body
        if seen.error and seen.error is mock._error:
            watcher.answered(watcher.made_at(mock), "pook", http_call(*asked, error=seen.error))
        elif seen.result[0]:
            response = mock._response
            body = response._body or b""
            call = http_call(*asked, status=response._status, response_headers=response._headers, body=body)
            watcher.answered(watcher.made_at(mock), "pook", call)

    watcher.remember_instances(pook.Mock)
    watcher.after(pook.Mock, "match", matched)
