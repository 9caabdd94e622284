"""Facts about HTTP responses, and the names of network failures."""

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


def has_body(method: str, status: int) -> bool:
    """Whether a response may have a body, whatever its headers say of one."""
    return method != "HEAD" and status >= 200 and status not in (204, 304)
