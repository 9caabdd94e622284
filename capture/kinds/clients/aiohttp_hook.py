"""Hook aiohttp at its connector, which hands the session a connection with fieldtape's transport."""

from __future__ import annotations

import asyncio
import ssl
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.patches import Patches
from ..http.async_bridge import AsyncBridge
from ..http.call import socket_name, tape_for
from ..http.failures import Failure

_Function = Callable[..., Any]


def install(patches: Patches, aiohttp: Any) -> None:
    """Hook `connect`, and two events that a transport cannot see: a wait for data, and its timeout."""

    def hook(connect: _Function) -> _Function:
        async def hooked(connector: Any, request: Any, traces: Any, timeout: Any) -> Any:
            connect_live = partial(connect, connector, request, traces, timeout)
            if request.headers.get("upgrade", "").lower() == "websocket":
                from . import aiohttp_websocket_hook

                try:
                    return await aiohttp_websocket_hook.connect(aiohttp, connector, request, connect_live)
                except Failure as failure:
                    raise _connection_error(aiohttp, request, failure) from None
            if not (tape := tape_for(str(request.url))):
                with bypass.live():
                    return await connect_live()
            if request.proxy and hasattr(connector, "_update_proxy_auth_header_and_build_proxy_req"):
                connector._update_proxy_auth_header_and_build_proxy_req(request)
            protocol = connector._factory()
            protocol.force_close()  # keeps it out of the pool
            protocol.connection_made(
                _Bridge(tape, aiohttp, connector, request, protocol, timeout, connect_live)
            )
            return aiohttp.connector.Connection(connector, request.connection_key, protocol, connector._loop)

        return hooked

    patches.wrap(aiohttp.BaseConnector, "connect", hook)
    patches.wrap(aiohttp.StreamReader, "_wait", _wait)
    patches.wrap(aiohttp.client_proto.ResponseHandler, "_on_read_timeout", _on_read_timeout)
    patches.wrap(aiohttp.ClientWebSocketResponse, "receive", _receive)


def _receive(receive: _Function) -> _Function:
    async def hooked(websocket: Any, *args: Any, **kwargs: Any) -> Any:
        from ..websocket.call import receiving

        route = getattr(getattr(websocket._conn, "protocol", None), "_fieldtape", None)
        with receiving(route) if route else nullcontext():
            return await receive(websocket, *args, **kwargs)

    return hooked


def _wait(wait: _Function) -> _Function:
    def hooked(reader: Any, *args: Any) -> Any:
        transport = getattr(reader._protocol, "transport", None)
        if isinstance(transport, _Bridge):
            transport.reading.set()
        return wait(reader, *args)

    return hooked


def _on_read_timeout(time_out: _Function) -> _Function:
    def hooked(protocol: Any) -> None:
        if isinstance(protocol.transport, _Bridge):
            if protocol.transport.is_connecting:  # the read timer started early: nothing is sent yet
                return
            protocol.transport.client_closed(timed_out="SocketTimeoutError")
        time_out(protocol)

    return hooked


class _Bridge(AsyncBridge, asyncio.Transport):
    def __init__(
        self,
        tape: ActiveTape,
        aiohttp: Any,
        connector: Any,
        request: Any,
        protocol: Any,
        timeout: Any,
        connect: _Function,
    ) -> None:
        AsyncBridge.__init__(self, tape, str(request.url.origin()))
        asyncio.Transport.__init__(self)
        self.reading = asyncio.Event()
        self._aiohttp = aiohttp
        self._request = request
        self._protocol = protocol
        self._timeout = timeout
        self._connect = connect
        self._loop = asyncio.get_running_loop()
        self._closed = False
        self._real: Any = None
        self._connector = connector
        self.socket = socket_name(getattr(connector, "path", None))
        self.is_connecting = False
        set_response_params = protocol.set_response_params

        def note_decompression(**params: Any) -> None:
            self.raw = not params.get("auto_decompress", True)
            set_response_params(**params)

        protocol.set_response_params = note_decompression

    def write(self, data: Any) -> None:
        self.receive_from_client(bytes(data))

    def is_closing(self) -> bool:
        return self._closed

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            if not self._loop.is_closed():
                expired = getattr(self._request._timer, "_cancelled", False)
                self.client_closed(timed_out="TimeoutError" if expired else None)
                self._loop.call_soon(self._protocol.connection_lost, None)

    abort = close

    def pause_reading(self) -> None:
        pass

    def resume_reading(self) -> None:
        pass

    def feed_client(self, data: bytes) -> None:
        if not data:
            self.close()
        elif not self._closed:
            self.reading.clear()
            self._protocol.data_received(data)

    def fail(self, error: Exception) -> None:
        if isinstance(error, ConnectionError) and self._protocol._payload and not self._closed:
            self._closed = True
            self._protocol.connection_lost(error)
            return
        if self._protocol._payload:
            self._protocol._payload.set_exception(error)
        self._protocol.set_exception(error)

    def error_for(self, failure: Failure) -> Exception:
        aiohttp = self._aiohttp
        if failure.name != "timeout":
            return _connection_error(aiohttp, self._request, failure)
        if self._timeout.sock_read and failure.raised != "TimeoutError":
            read_timeout = getattr(aiohttp, "SocketTimeoutError", aiohttp.ServerTimeoutError)
            return read_timeout("Timeout on reading data from socket")
        return TimeoutError()

    async def wait_for_read(self) -> None:
        if self._protocol._payload and not self._protocol._payload.is_eof():
            await self.reading.wait()

    def start_replay(self) -> None:
        self._connector._acquired.add(self._protocol)  # so that closing the session closes it

    async def connect(self) -> None:
        self.is_connecting = True
        try:
            self._real = await self._connect()
        except TimeoutError as error:
            raise self.error_for(Failure("connect-timeout")) from error
        finally:
            self.is_connecting = False
        self._protocol._reschedule_timeout()

    async def exchange(self, request: bytes, on_data: Callable[[bytes], bool]) -> None:
        def unless_closed(data: bytes) -> bool:
            if not data and self._connector.closed:  # the session hung up, not the server
                self.close()
                return True
            return on_data(data)

        transport = self._real.transport
        listener = _Listener(unless_closed, transport.get_protocol())
        transport.set_protocol(listener)
        transport.write(request)
        await listener.ended

    def disconnect(self) -> None:
        if self._real:
            self._real.close()


def _connection_error(aiohttp: Any, request: Any, failure: Failure) -> Exception:
    key, error = request.connection_key, failure.built_in()
    if failure.name == "connect-timeout":
        timeout = getattr(aiohttp, "ConnectionTimeoutError", aiohttp.ServerTimeoutError)
        return timeout(f"Connection timeout to host {request.url}")
    if isinstance(error, ssl.SSLCertVerificationError):
        return aiohttp.ClientConnectorCertificateError(key, error)
    if failure.name == "reset":
        return error
    name = {"tls": "ClientConnectorSSLError", "unresolved": "ClientConnectorDNSError"}.get(failure.name, "")
    return getattr(aiohttp, name, aiohttp.ClientConnectorError)(key, error)


class _Listener(asyncio.Protocol):
    """Passes on a real connection's bytes in the same event loop iteration, as aiohttp would get them."""

    def __init__(self, on_data: Callable[[bytes], bool], owner: Any) -> None:
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._on_data = on_data
        self._owner = owner

    def data_received(self, data: bytes) -> None:
        try:
            if not self.ended.done() and self._on_data(data) and not self.ended.done():
                self.ended.set_result(None)
        except Exception as error:
            self.ended.set_exception(error)

    def connection_lost(self, exc: Exception | None) -> None:
        if exc and not self.ended.done():
            self.ended.set_exception(exc)
        self.data_received(b"")
        self._owner.connection_lost(None)
