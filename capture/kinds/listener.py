"""Listen on a socket, and serve each connection in its own thread."""

import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from ...cassettes._base import clock
from ...cassettes.errors import FieldtapeError
from ..tape import bypass
from .process.pumping import pipes
from .process.pumping.descriptor_limit import raised_descriptor_limit

_BACKLOG = 1024


def on_port(port: int = 0, host: str = "127.0.0.1") -> socket.socket:
    """Return a listening TCP socket. Port 0 picks a free one."""
    try:
        with bypass.live():
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError, UnicodeError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number).lower() if number > 0 else error
        raise FieldtapeError(
            f"Cannot listen on {host}:{port}: {cause}.\nChoose another port; --port 0 picks a free one."
        ) from None


def at_path(path: str) -> socket.socket:
    """Return a listening Unix socket. Its folder decides who can reach it."""
    sock = socket.socket(socket.AF_UNIX)
    sock.bind(path)
    sock.listen(_BACKLOG)
    return sock


class Listener:
    """Passes each connection to `serve`, bypassing any tape, and closes it afterwards."""

    def __init__(self, listening: socket.socket, serve: Callable[[socket.socket], None]) -> None:
        self._socket = listening
        self._serve = serve
        self._open: dict[threading.Thread, socket.socket] = {}
        self._stopping, self._stop = map(pipes.hold, os.pipe())
        listening.setblocking(False)
        self._thread = threading.Thread(target=self._accept, name="fieldtape-listener", daemon=True)
        self._thread.start()
        self._cleanup = ExitStack()
        self._cleanup.enter_context(raised_descriptor_limit())

    @property
    def url(self) -> str:
        """The base URL for an HTTP client."""
        host, port = self._socket.getsockname()[:2]
        return f"http://{f'[{host}]' if ':' in host else host}:{port}"

    def close(self, *, hang_up: bool = True) -> None:
        """Stop accepting connections and, if `hang_up` is set, end the open ones."""
        self._stop = pipes.release(self._stop)
        self._thread.join()
        self._socket.close()
        self._stopping = pipes.release(self._stopping)
        still_open, deadline = dict(self._open), clock.ticks() + (2 if hang_up else 0.2)
        if hang_up:
            for connection in still_open.values():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
        for thread in still_open:
            thread.join(max(0, deadline - clock.ticks()))
        self._cleanup.close()

    def _accept(self) -> None:
        while not pipes.ready(self._stopping, select.POLLIN):
            try:
                connection = self._socket.accept()[0]
            except BlockingIOError:
                pipes.wait(dict.fromkeys((self._socket.fileno(), self._stopping), select.POLLIN), None)
            except OSError:  # out of descriptors, until some connection ends
                pipes.wait({self._stopping: select.POLLIN}, 0.05)
            else:
                connection.setblocking(True)
                thread = threading.Thread(
                    target=self._handle, args=(connection,), name="fieldtape-peer", daemon=True
                )
                self._open[thread] = connection
                thread.start()

    def _handle(self, connection: socket.socket) -> None:
        try:
            with connection, bypass.live(), suppress(OSError):  # a peer may leave at any time
                self._serve(connection)
        finally:
            del self._open[threading.current_thread()]
