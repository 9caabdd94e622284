"""Facts about HTTP responses, and the names of network failures."""

import re
from collections import deque
from contextlib import suppress
from functools import lru_cache

from .. import framing
from ..loose_json import LooseJson
from .headers import Headers

#: Each way in which a call can fail, in words. The first five happen before anything is sent.
FAILURES = {
    "refused": "connection refused",
    "unresolved": "host not found",
    "unreachable": "could not connect",
    "connect-timeout": "timed out connecting",
    "tls": "TLS failed",
    "timeout": "timed out",
    "reset": "connection reset",
    "dropped": "connection closed by the server",
    "undecodable": "body could not be decompressed",
}
CONNECT_FAILURES = tuple(FAILURES)[:5]
_CHECKSUM_LINE = re.compile(r"(?im)^(?:x-amz-c(?:hecksum|rc)|x-goog-hash|content-(?:md5|digest)).*\n?")
#: The last event of a stream from Anthropic, or from OpenAI's Responses API.
_LAST_EVENTS = ("message_stop", "response.completed", "response.failed", "response.incomplete")


def has_body(method: str, status: int) -> bool:
    """Whether a response may have a body, whatever its headers say of one."""
    return method != "HEAD" and status >= 200 and status not in (204, 304)


@lru_cache(maxsize=64)
def without_checksums(headers: str) -> str:
    """Return a block of headers for a body that has changed, whose checksums would be wrong."""
    return _CHECKSUM_LINE.sub("", headers)


def ends_its_protocol(method: str, body: bytes) -> bool:
    """Whether a stream's last message is the one after which its server sends nothing more."""
    data = body.rstrip().rpartition(b"\n")[2]
    if framing.is_event_stream(body) and not data.startswith(b"{"):
        # A client that reads lines may stop before the blank one.
        data = "".join(event.data for event in deque(framing.events(body + b"\n\n"), 1)).encode()
    if data == b"[DONE]":
        return True
    if not (messages := framing.messages(data)):
        return False
    last = messages[-1]
    is_ollamas_end = last.get("done") is True and not last.keys().isdisjoint(("model", "done_reason"))
    answers_mcp_request = method == "POST" and "jsonrpc" in last and ("result" in last or "error" in last)
    return last.get("type") in _LAST_EVENTS or is_ollamas_end or answers_mcp_request


def error_in(message: LooseJson) -> str | None:
    """Return the error that an API's message reports, in any of the usual forms."""
    error = message["error"] or (message if message["type"].text == "error" else None)
    return (error["message"].text or error.json) if error else None


def error_event(body: bytes) -> str | None:
    """Return the error with which a stream of server-sent events ends, if it does."""
    if b"error" not in body or not framing.is_event_stream(body):
        return None
    for event in deque((each for each in framing.events(body) if each.data != "[DONE]"), 1):
        if event.name == "error":
            message = LooseJson(framing.json_value(event.data))
            return error_in(message) or message["message"].text or event.data or "error"
    return None


def retry_after(headers: Headers, now: float) -> float | None:
    """Return the seconds that a server asks its client to wait, if it says. `now` is when it answered."""
    from email.utils import mktime_tz, parsedate_tz

    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name) or "") / per_second) < float("inf"):
                return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after") or ""):
            return max(0, mktime_tz(date) - now)
    return None


def lengths_conflict(content_length: str | None) -> bool:
    """Whether a Content-Length has several values that differ, which most clients refuse."""
    return len({value.strip() for value in (content_length or "").split(",")}) > 1
