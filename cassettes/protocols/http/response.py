"""What a recorded response means."""

from ...model import Facts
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
WHILE_CONNECTING = tuple(FAILURES)[:5]


def has_body(method: str, status: int) -> bool:
    """Whether a response may have a body, whatever its headers say of one."""
    return method != "HEAD" and status >= 200 and status not in (204, 304)


def goes_on(method: str, outcome: Facts, headers: Headers) -> bool:
    """Whether a connection can take another request after this response."""
    is_whole = "status" in outcome and "error" not in outcome and not outcome.get("closed_early")
    is_framed = "content-length" in headers or "transfer-encoding" in headers
    closes = "close" in (headers.get("connection") or "").lower() or outcome.get("version") == "HTTP/1.0"
    return is_whole and not closes and (is_framed or not has_body(method, outcome["status"]))


def served_headers(method: str, outcome: Facts, length: int | None) -> Headers:
    """The recorded headers, made true of a body that was decoded or redacted. `length` is None if unknown."""
    headers = Headers.parse(outcome.get("headers", ""))
    if outcome.get("decoded"):
        headers = headers.without("content-encoding")
    if not has_body(method, outcome.get("status", 0)):
        return headers
    cut = "error" in outcome or outcome.get("closed_early")
    for index, (name, value) in enumerate(headers):
        if name.lower() != "content-length":
            continue
        if length is None or (cut and outcome.get("decoded")):
            return Headers([*headers.without("content-length"), ("Transfer-Encoding", "chunked")])
        if cut:  # it must still fall short of its length
            length = max(length + 1, int(value) if value.isdecimal() and len(value) < 19 else 0)
        headers[index] = name, str(length)
    return headers
