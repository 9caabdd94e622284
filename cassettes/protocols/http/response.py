"""Facts about HTTP responses, and the names of network failures."""

import re
from functools import lru_cache

from .. import framing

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
    """Whether a stream's last line is the one after which its server sends nothing more."""
    line = body.rstrip().rpartition(b"\n")[2]
    data = re.sub(rb"\Adata: ?", b"", line)
    if data == b"[DONE]":
        return True
    if not (messages := framing.messages(data)):
        return False
    last = messages[-1]
    is_ollamas_end = last.get("done") is True and not last.keys().isdisjoint(("model", "done_reason"))
    answers_mcp_request = method == "POST" and "jsonrpc" in last and ("result" in last or "error" in last)
    return last.get("type") in _LAST_EVENTS or is_ollamas_end or answers_mcp_request


def lengths_conflict(content_length: str | None) -> bool:
    """Whether a Content-Length has several values that differ, which most clients refuse."""
    return len({value.strip() for value in (content_length or "").split(",")}) > 1
