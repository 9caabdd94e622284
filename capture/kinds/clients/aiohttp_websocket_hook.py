"""Record and replay aiohttp's `ws_connect`, from the point where it asks its connector to connect."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from ..websocket.call import connecting_live, open_websocket
from ..websocket.recording import WebSocketRecorder


async def connect(aiohttp: Any, connector: Any, request: Any, real: Callable[[], Awaitable[Any]]) -> Any:
    """Return the connection for an upgrade request. Raises `Failure` if the recorded one failed."""
    __tracebackhide__ = True
    route = open_websocket(str(request.url), request.headers.items(), getattr(connector, "path", None))
    if isinstance(route, socket.socket):
        _, protocol = await asyncio.get_running_loop().create_connection(connector._factory, sock=route)
        protocol._fieldtape = route
        connector._acquired.add(protocol)  # so that closing the session closes it
        return aiohttp.connector.Connection(connector, request.connection_key, protocol, connector._loop)
    with connecting_live(route):
        connection = await real()
    if route:
        request.headers.popall("Sec-WebSocket-Extensions", None)
        protocol = connection.protocol
        protocol._fieldtape = route
        protocol.force_close()  # keeps it out of the pool
        protocol.transport.set_protocol(_Incoming(protocol, route))
        protocol.transport = _Outgoing(protocol.transport, route)
    return connection


class _Proxy:
    def __init__(self, real: Any, recorder: WebSocketRecorder) -> None:
        self._real = real
        self._recorder = recorder

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class _Incoming(_Proxy):
    def data_received(self, data: bytes) -> None:
        self._recorder.received(bytes(data))
        self._real.data_received(data)

    def connection_lost(self, error: Exception | None) -> None:
        self._recorder.received(b"")
        self._real.connection_lost(error)


class _Outgoing(_Proxy):
    def write(self, data: bytes) -> None:
        self._recorder.sent(bytes(data))
        self._real.write(data)

    def writelines(self, chunks: Iterable[bytes]) -> None:
        self.write(b"".join(chunks))

    def close(self) -> None:
        self._recorder.client_closed()
        self._real.close()
