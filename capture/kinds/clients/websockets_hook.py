"""Hook the asyncio and sync clients of `websockets`, and record at the sans-I/O protocol that they share."""

import socket
from collections.abc import Callable
from typing import Any

from ...tape.patches import Patches
from ..http.failures import Failure
from ..websocket.call import connecting_live, open_websocket
from ..websocket.recording import WebSocketRecorder

_Function = Callable[..., Any]


def install_async(patches: Patches, client: Any) -> None:
    """Hook the method that makes the TCP connection. Its name depends on the version."""
    is_new = hasattr(client.connect, "open_tcp_connection")
    options = "create_connection_kwargs" if is_new else "connection_kwargs"

    def hook(connect: _Function) -> _Function:
        async def hooked(self: Any) -> Any:
            __tracebackhide__ = True
            route = _open_websocket(self.uri)
            if not isinstance(route, socket.socket):
                with connecting_live(route):
                    connection = await connect(self)
                _record_traffic(connection.protocol, route)
                return connection
            original = getattr(self, options)
            no_tls = {"ssl": False, "server_hostname": None} if self.uri.startswith("wss") else {}
            setattr(self, options, {"sock": route, **no_tls})
            try:
                return await connect(self)
            finally:
                setattr(self, options, original)

        return hooked

    patches.wrap(client.connect, "open_tcp_connection" if is_new else "create_connection", hook)


def install_sync(patches: Patches, client: Any) -> None:
    """Hook the opening of the socket, and the handshake."""

    def hook_socket(open_socket: _Function) -> _Function:
        def hooked(self: Any, deadline: Any) -> Any:
            __tracebackhide__ = True
            self._fieldtape = route = _open_websocket(self.uri)
            if isinstance(route, socket.socket):
                return route
            with connecting_live(route):
                return open_socket(self, deadline)

        return hooked

    def hook_tls(enable_tls: _Function) -> _Function:
        def hooked(self: Any, sock: Any, deadline: Any) -> Any:
            route = getattr(self, "_fieldtape", None)
            if isinstance(route, socket.socket):
                return sock
            with connecting_live(route):
                return enable_tls(self, sock, deadline)

        return hooked

    def hook_connection(open_connection: _Function) -> _Function:
        def hooked(self: Any, deadline: Any) -> Any:
            __tracebackhide__ = True
            create = self.create_connection

            def create_recorded(sock: Any, protocol: Any, **options: Any) -> Any:
                _record_traffic(protocol, getattr(self, "_fieldtape", None))
                return create(sock, protocol, **options)

            self.create_connection = create_recorded
            try:
                return open_connection(self, deadline)
            finally:
                self.create_connection = create

        return hooked

    patches.wrap(client.reconnect, "open_socket", hook_socket)
    patches.wrap(client.reconnect, "enable_tls", hook_tls)
    patches.wrap(client.reconnect, "open_connection", hook_connection)


def _open_websocket(uri: str) -> WebSocketRecorder | socket.socket | None:
    __tracebackhide__ = True
    try:
        return open_websocket(uri)
    except Failure as failure:
        raise failure.built_in() from None


def _record_traffic(protocol: Any, recorder: object) -> None:
    if not isinstance(recorder, WebSocketRecorder):
        return
    receive_data = protocol.receive_data
    receive_eof = protocol.receive_eof
    data_to_send = protocol.data_to_send

    def received(data: bytes) -> None:
        recorder.received(bytes(data))
        receive_data(data)

    def ended() -> None:
        recorder.received(b"")
        receive_eof()

    def sent() -> list[bytes]:
        writes = data_to_send()
        for data in writes:
            recorder.sent(bytes(data))
        return writes

    protocol.available_extensions = None
    protocol.receive_data, protocol.receive_eof, protocol.data_to_send = received, ended, sent
