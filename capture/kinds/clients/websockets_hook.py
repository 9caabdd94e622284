"""Hook the asyncio and sync clients of `websockets`, and record at the sans-I/O protocol that they share."""

import inspect
import socket
import sys
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from ....cassettes.protocols.http.headers import Headers
from ...tape.patches import Patches
from ..http.failures import Failure
from ..http.sending import basic
from ..websocket.call import connecting_live, open_websocket, receiving
from ..websocket.recording import WebSocketRecorder
from ..websocket.stand_in import ClientEnd

_Function = Callable[..., Any]


def install_async(patches: Patches, client: Any) -> None:
    """Hook the method that makes the TCP connection. Its name depends on the version."""
    is_new = hasattr(client.connect, "open_tcp_connection")
    options = "create_connection_kwargs" if is_new else "connection_kwargs"

    def hook(connect: _Function) -> _Function:
        async def hooked(self: Any) -> Any:
            __tracebackhide__ = True
            factory = self.factory if hasattr(self, "factory") else self.protocol_factory
            route = _open_websocket(self, inspect.getclosurevars(factory).nonlocals, getattr(self, options))
            if not isinstance(route, socket.socket):
                with connecting_live(route):
                    connection = await connect(self)
                _record_traffic(connection.protocol, route)
                return _note_async_timeouts(connection, route)
            original = getattr(self, options)
            no_tls = {"ssl": False, "server_hostname": None} if self.uri.startswith("wss") else {}
            setattr(self, options, {"sock": route, **no_tls})
            try:
                return _note_async_timeouts(await connect(self), route)
            finally:
                setattr(self, options, original)

        return hooked

    patches.wrap(client.connect, "open_tcp_connection" if is_new else "create_connection", hook)


def install_sync(patches: Patches, client: Any) -> None:
    """Hook the opening of the socket, and the handshake."""

    def hook_socket(open_socket: _Function) -> _Function:
        def hooked(self: Any, deadline: Any) -> Any:
            __tracebackhide__ = True
            self._fieldtape = route = _open_websocket(self, self.protocol_kwargs, self.open_socket_kwargs)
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
                route = getattr(self, "_fieldtape", None)
                _record_traffic(protocol, route)
                return _note_timeouts(create(sock, protocol, **options), route)

            self.create_connection = create_recorded
            try:
                return open_connection(self, deadline)
            finally:
                self.create_connection = create

        return hooked

    patches.wrap(client.reconnect, "open_socket", hook_socket)
    patches.wrap(client.reconnect, "enable_tls", hook_tls)
    patches.wrap(client.reconnect, "open_connection", hook_connection)


def _open_websocket(
    connect: Any, protocol_options: Mapping[str, Any], socket_options: Mapping[str, Any]
) -> WebSocketRecorder | ClientEnd | None:
    __tracebackhide__ = True
    extra: Any = connect.additional_headers or ()
    pairs = sys.modules["websockets.datastructures"].Headers(extra).raw_items()
    headers = Headers((name, str(value)) for name, value in pairs)
    if origin := protocol_options.get("origin"):
        headers.append(("Origin", origin))
    if subprotocols := protocol_options.get("subprotocols"):
        headers.append(("Sec-WebSocket-Protocol", ", ".join(subprotocols)))
    url = urlsplit(str(connect.uri))
    if url.username:
        headers.append(("Authorization", basic(unquote(f"{url.username}:{url.password or ''}"))))
    try:
        return open_websocket(connect.uri, headers, socket_options.get("path"))
    except Failure as failure:
        raise failure.built_in() from None


def _note_timeouts(connection: Any, route: WebSocketRecorder | ClientEnd | None) -> Any:
    if route:
        connection.recv = receiving(route)(connection.recv)
    return connection


def _note_async_timeouts(connection: Any, route: WebSocketRecorder | ClientEnd | None) -> Any:
    if route:
        recv = connection.recv

        async def hooked(*args: Any, **kwargs: Any) -> Any:
            with receiving(route):
                return await recv(*args, **kwargs)

        connection.recv = hooked
    return connection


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
