"""The two clients of `websockets`.

They share a protocol object that does no I/O, and that is where we listen.
"""

import socket
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any

from ...tape import bypass
from ...tape.patches import Patches
from ..http.failures import Failure
from ..websocket.call import opening
from ..websocket.recording import Listener

_Function = Callable[..., Any]


def install_async(patches: Patches, client: Any) -> None:
    """Hook the method that makes the TCP connection. It has had two names."""
    is_new = hasattr(client.connect, "open_tcp_connection")
    options = "create_connection_kwargs" if is_new else "connection_kwargs"

    def hook(connect: _Function) -> _Function:
        async def hooked(self: Any) -> Any:
            __tracebackhide__ = True
            if not isinstance(way := _opening(self.uri), socket.socket):
                with _real(way):
                    connection = await connect(self)
                _listen(connection.protocol, way)
                return connection
            given = getattr(self, options)
            no_tls = {"ssl": False, "server_hostname": None} if self.uri.startswith("wss") else {}
            setattr(self, options, {"sock": way, **no_tls})
            try:
                return await connect(self)
            finally:
                setattr(self, options, given)

        return hooked

    patches.wrap(client.connect, "open_tcp_connection" if is_new else "create_connection", hook)


def install_sync(patches: Patches, client: Any) -> None:
    """Hook the opening of the socket, and the handshake."""

    def hook_socket(open_socket: _Function) -> _Function:
        def hooked(self: Any, deadline: Any) -> Any:
            __tracebackhide__ = True
            self._fieldtape = way = _opening(self.uri)
            if isinstance(way, socket.socket):
                return way
            with _real(way):
                return open_socket(self, deadline)

        return hooked

    def hook_tls(enable_tls: _Function) -> _Function:
        def hooked(self: Any, sock: Any, deadline: Any) -> Any:
            if isinstance(way := getattr(self, "_fieldtape", None), socket.socket):
                return sock
            with _real(way):
                return enable_tls(self, sock, deadline)

        return hooked

    def hook_connection(open_connection: _Function) -> _Function:
        def hooked(self: Any, deadline: Any) -> Any:
            __tracebackhide__ = True
            create = self.create_connection

            def listened_to(sock: Any, protocol: Any, **options: Any) -> Any:
                _listen(protocol, getattr(self, "_fieldtape", None))
                return create(sock, protocol, **options)

            self.create_connection = listened_to
            try:
                return open_connection(self, deadline)
            finally:
                self.create_connection = create

        return hooked

    patches.wrap(client.reconnect, "open_socket", hook_socket)
    patches.wrap(client.reconnect, "enable_tls", hook_tls)
    patches.wrap(client.reconnect, "open_connection", hook_connection)


def _opening(uri: str) -> Listener | socket.socket | None:
    __tracebackhide__ = True
    try:
        return opening(uri)
    except Failure as failure:
        raise failure.built_in() from None


@contextmanager
def _real(listener: Listener | None) -> Generator[None]:
    try:
        with bypass.live():
            yield
    except BaseException as error:
        if listener:
            listener.failed(error)
        raise


def _listen(protocol: Any, listener: object) -> None:
    if not isinstance(listener, Listener):
        return
    receive_data, receive_eof, data_to_send = (
        protocol.receive_data,
        protocol.receive_eof,
        protocol.data_to_send,
    )

    def received(data: bytes) -> None:
        listener.received(bytes(data))
        receive_data(data)

    def ended() -> None:
        listener.received(b"")
        receive_eof()

    def sent() -> list[bytes]:
        for data in (writes := data_to_send()):
            listener.sent(bytes(data))
        return writes

    protocol.available_extensions = None
    protocol.receive_data, protocol.receive_eof, protocol.data_to_send = received, ended, sent
