"""aiohttp's `ws_connect`, from the moment when it asks its connector for a connection."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from ...tape import bypass
from ..websocket.call import opening
from ..websocket.recording import Listener


async def connect(aiohttp: Any, connector: Any, request: Any, real: Callable[[], Awaitable[Any]]) -> Any:
    """A connection for a request to upgrade. Raises `Failure` where the recorded one failed."""
    __tracebackhide__ = True
    way = opening(str(request.url))
    if isinstance(way, socket.socket):
        _, protocol = await asyncio.get_running_loop().create_connection(connector._factory, sock=way)
        connector._acquired.add(protocol)  # so that closing the session closes it
        return aiohttp.connector.Connection(connector, request.connection_key, protocol, connector._loop)
    try:
        with bypass.live():
            connection = await real()
    except BaseException as error:
        if way:
            way.failed(error)
        raise
    if way:
        request.headers.popall("Sec-WebSocket-Extensions", None)
        protocol = connection.protocol
        protocol.force_close()  # keeps it out of the pool
        protocol.transport.set_protocol(_Incoming(protocol, way))
        protocol.transport = _Outgoing(protocol.transport, way)
    return connection


class _Between:
    def __init__(self, real: Any, listener: Listener) -> None:
        self._real = real
        self._listener = listener

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)


class _Incoming(_Between):
    def data_received(self, data: bytes) -> None:
        self._listener.received(bytes(data))
        self._real.data_received(data)

    def connection_lost(self, error: Exception | None) -> None:
        self._listener.received(b"")
        self._real.connection_lost(error)


class _Outgoing(_Between):
    def write(self, data: bytes) -> None:
        self._listener.sent(bytes(data))
        self._real.write(data)

    def writelines(self, chunks: Iterable[bytes]) -> None:
        self.write(b"".join(chunks))

    def close(self) -> None:
        self._listener.left()
        self._real.close()
