"""Find the Unix socket of an http.client connection, without connecting to it.

A subclass such as docker-py's keeps the path where it likes, and uses it only in its own `connect`. So that
method is run, and an audit hook stops it just before the system call.
"""

import socket
from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

from ....cassettes._base.runtime import audit_events
from ...tape import bypass
from .call import socket_name

_addresses: ContextVar[list[Any] | None] = ContextVar("fieldtape_unix_addresses", default=None)


class _Stopped(BaseException):
    """Ends a `connect` whose address is known, past any `except Exception` in it."""


def path_of(connection: Any, sock: Any) -> str | None:
    """Return the path that a connection uses, or None for TCP. `sock` is its real socket, if it has one."""
    if not _mentions_unix(connection.__class__):
        if getattr(sock, "family", None) == getattr(socket, "AF_UNIX", "none"):
            with suppress(OSError):
                return socket_name(sock.getpeername())
        return None
    audit_events.listen(("socket.connect",), _stop_connect)
    addresses: list[Any] = []
    token, original = _addresses.set(addresses), connection.sock
    connection.sock = None
    try:
        with suppress(_Stopped, Exception), bypass.live():  # A real call meets the error again.
            connection.connect()
    finally:
        _addresses.reset(token)
        connection.sock = original
    return socket_name(addresses[0]) if addresses else None


@lru_cache(maxsize=64)
def _mentions_unix(connection_class: type) -> bool:
    """Whether a method names `AF_UNIX`. Any other `connect` may do more than connect, such as start ssh."""
    methods = (method for base in connection_class.__mro__ for method in vars(base).values())
    codes = (getattr(getattr(method, "__wrapped__", method), "__code__", None) for method in methods)
    return any(code and "AF_UNIX" in code.co_names for code in codes)


def _stop_connect(_: str, arguments: tuple[Any, ...]) -> None:
    if (addresses := _addresses.get()) is not None:
        sock, address = arguments
        if sock.family == socket.AF_UNIX:
            addresses.append(address)
        sock.close()
        raise _Stopped
