"""Observe aioresponses."""

import json
from typing import Any
from urllib.parse import urlencode

from ..calls import http_call
from .watcher import Seen, Watcher


def install(watcher: Watcher, module: Any) -> None:
    """Note each answer of a registered response. The library gets aiohttp's arguments, not a request."""

    def answered(seen: Seen) -> None:
        if seen.passed_on:
            return
        double, result = seen.args[0], seen.result
        headers, sent = dict(seen.kwargs.get("headers") or {}), seen.kwargs.get("data")
        if seen.kwargs.get("json") is not None:
            sent = json.dumps(seen.kwargs["json"])
            headers.setdefault("Content-Type", "application/json")
        elif type(sent) is dict:
            sent = urlencode(seen.kwargs["data"], doseq=True)
            headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        asked = double.method, seen.argument(1, "url"), headers, sent
        if double.exception is not None or seen.error:
            call = http_call(
                *asked, error=seen.error or (result if isinstance(result, Exception) else OSError())
            )
        else:
            body = b"".join(result.content._buffer)
            call = http_call(*asked, status=result.status, response_headers=result.headers, body=body)
        watcher.answered(watcher.supplied_at(watcher.made_at(double), double.callback), "aioresponses", call)

    watcher.remember_instances(module.RequestMatch)
    watcher.after(module.RequestMatch, "build_response", answered)
