"""Hook urllib3-future's synchronous connections. niquests uses them, and installs them as `urllib3` too.

They do not stand on http.client, but can speak HTTP/1.1 to the same fake socket. While recording, a copy of
the connection opens the real one. Whatever this hook leaves alone, the socket guard refuses.
"""

import copy
import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from ...tape import stack
from ...tape.active import ActiveTape
from ...tape.patches import Patches
from ..http.call import tape_for
from .http_client_hook import FakeSocket, is_real, origin_of
from .refusal import unsupported_call

_Function = Callable[..., Any]


def install(patches: Patches, module: Any) -> None:
    """Hook the connection classes, unless they are the original urllib3's."""
    if not hasattr(module.HTTPConnection, "_post_conn"):
        return
    for connection_class in (module.HTTPConnection, module.HTTPSConnection):
        patches.wrap(connection_class, "connect", partial(_connect, module.HttpVersion))
    patches.wrap(module.HTTPConnection, "_upgrade", _upgrade)
    patches.wrap(module.HTTPConnection, "is_connected", _is_connected)


def _connect(versions: Any, connect: _Function) -> _Function:
    def hooked(connection: Any) -> None:
        tape = tape_for(origin_of(connection))
        if not tape or versions.h11 in connection._disabled_svn:
            return connect(connection)
        connection._svn = None
        live = copy.copy(connection)
        live._disabled_svn = {versions.h2, versions.h3}
        live.connect = partial(_connect_live, tape, connect, live)
        connection.sock = _Socket(live)
        connection.is_verified = getattr(connection, "cert_reqs", None) not in ("CERT_NONE", 0)
        return connection._post_conn()

    return hooked


def _connect_live(tape: ActiveTape, connect: _Function, live: Any) -> None:
    try:
        connect(live)
    except BaseException:
        live.close()
        raise
    if not is_real(live.sock):  # It would be taken for a mock, and its answer would not be stored.
        cause = f"urllib3-future uses a socket of {type(live.sock).__module__}"
        live.close()
        raise unsupported_call(tape, live.host, cause, "Have it use Python's ssl module")


def _upgrade(upgrade: _Function) -> _Function:
    def hooked(connection: Any) -> None:
        if not isinstance(connection.sock, _Socket):  # or Alt-Svc would switch it to HTTP/2 or HTTP/3
            upgrade(connection)

    return hooked


def _is_connected(real: Any) -> property:
    """Have the pool replace an idle connection that is older than the tape."""

    def hooked(connection: Any) -> bool:
        is_busy = connection._promises or connection._pending_responses
        return bool(is_busy or not tape_for(origin_of(connection))) and real.fget(connection)

    return property(hooked)


class _Socket:
    """Serves one request. It has no descriptor, so the pool takes it for dropped afterwards."""

    type = socket.SOCK_STREAM

    def __init__(self, live: Any) -> None:
        self._host = live.host
        self._fake = FakeSocket(live, origin_of(live))
        self._response: Any = None
        self.settimeout, self.gettimeout = self._fake.settimeout, self._fake.gettimeout

    def sendall(self, data: bytes) -> None:
        __tracebackhide__ = True
        is_upgrade = not self._fake.reader.written and b"\r\nupgrade:" in bytes(data).lower()
        if (is_upgrade or self._response) and (tape := stack.current()):
            cause = "urllib3-future is served only for plain requests"
            raise unsupported_call(tape, self._host, cause, "For a WebSocket, use the websockets package")
        self._fake.sendall(data)

    def recv(self, size: int) -> bytes:
        if not self._response and (real := self._fake.real) and self._fake.connection.sock is real:
            return real.recv(size)  # a host that passes through, behind a proxy
        self._response = self._response or self._fake.makefile()
        return self._response.read1(size)

    def fileno(self) -> int:
        return -1

    def getsockopt(self, *_: Any) -> int:
        return 1  # It asks whether keep-alive is on already.

    def close(self) -> None:
        self._fake.close()
