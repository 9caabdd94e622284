"""A listening socket, served by a thread for each connection."""

import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from ...cassettes._base import clock
from ...cassettes.errors import FieldtapeError
from ..tape import bypass
from .process import pipes

_BACKLOG = 1024


def on_port(port: int = 0, host: str = "127.0.0.1") -> socket.socket:
    """A TCP socket that listens. Port 0 is any free one."""
    try:
        with bypass.live():
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError, UnicodeError, TypeError) as error:
        cause = os.strerror(number).lower() if (number := getattr(error, "errno", 0) or 0) > 0 else error
        raise FieldtapeError(
            f"Cannot listen on {host}:{port}: {cause}.\nChoose another port; --port 0 picks a free one."
        ) from None


def allow_many_descriptors() -> None:
    """Each call that is served holds a dozen, and the usual limit of 1,024 is only a default."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 10_240)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


class Listener:
    """Hands each connection to `serve`, out of sight of any tape, and closes it afterwards."""

    def __init__(self, listening: socket.socket, serve: Callable[[socket.socket], None]) -> None:
        self._socket = listening
        self._serve = serve
        self._open: dict[threading.Thread, socket.socket] = {}
        self._stopping, self._stop = map(pipes.hold, os.pipe())
        listening.setblocking(False)
        self._thread = threading.Thread(target=self._accept, name="fieldtape-listener", daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        """Where an HTTP client finds it."""
        host, port = self._socket.getsockname()[:2]
        return f"http://{f'[{host}]' if ':' in host else host}:{port}"

    def close(self, *, hang_up: bool = True) -> None:
        """Accept no more, and unless told otherwise end the connections that are open."""
        self._stop = pipes.release(self._stop)
        self._thread.join()
        self._socket.close()
        self._stopping = pipes.release(self._stopping)
        still_open, deadline = dict(self._open), clock.ticks() + (2 if hang_up else 0.2)
        for connection in still_open.values() if hang_up else ():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        for thread in still_open:
            thread.join(max(0, deadline - clock.ticks()))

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
