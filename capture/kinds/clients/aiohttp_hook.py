"""aiohttp, hooked at its connector: the session gets a connection whose transport is ours."""

from __future__ import annotations

import asyncio
import ssl
from collections.abc import Callable
from functools import partial
from typing import Any

from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.patches import Patches
from ..http.async_bridge import Line
from ..http.call import tape_for
from ..http.failures import Failure

_Function = Callable[..., Any]


def install(patches: Patches, aiohttp: Any) -> None:
    """Hook connecting, and the two moments that a transport cannot see: a wait for data, and its timeout."""

    def hook(connect: _Function) -> _Function:
        async def hooked(connector: Any, request: Any, traces: Any, timeout: Any) -> Any:
            if request.headers.get("upgrade", "").lower() == "websocket":
                from . import aiohttp_websocket_hook

                try:
                    return await aiohttp_websocket_hook.connect(
                        aiohttp, connector, request, partial(connect, connector, request, traces, timeout)
                    )
                except Failure as failure:
                    raise _connection_error(aiohttp, request, failure) from None
            if not (tape := tape_for(str(request.url))):
                with bypass.live():
                    return await connect(connector, request, traces, timeout)
            if request.proxy and hasattr(connector, "_update_proxy_auth_header_and_build_proxy_req"):
                connector._update_proxy_auth_header_and_build_proxy_req(request)
            protocol = connector._factory()
            protocol.force_close()  # keeps it out of the pool
            connecting = partial(connect, connector, request, traces, timeout)
            protocol.connection_made(_Line(tape, aiohttp, connector, request, protocol, timeout, connecting))
            return aiohttp.connector.Connection(connector, request.connection_key, protocol, connector._loop)

        return hooked

    patches.wrap(aiohttp.BaseConnector, "connect", hook)
    patches.wrap(aiohttp.StreamReader, "_wait", _wait)
    patches.wrap(aiohttp.client_proto.ResponseHandler, "_on_read_timeout", _on_read_timeout)


def _wait(wait: _Function) -> _Function:
    def hooked(reader: Any, *args: Any) -> Any:
        if isinstance(line := getattr(reader._protocol, "transport", None), _Line):
            line.reading.set()
        return wait(reader, *args)

    return hooked


def _on_read_timeout(time_out: _Function) -> _Function:
    def hooked(protocol: Any) -> None:
        if isinstance(protocol.transport, _Line):
            if protocol.transport.is_connecting:  # its request only seems to have been sent
                return
            protocol.transport.client_left(timed_out="SocketTimeoutError")
        time_out(protocol)

    return hooked


class _Line(Line, asyncio.Transport):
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
        Line.__init__(self, tape, str(request.url.origin()))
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
        self.is_connecting = False
        set_response_params = protocol.set_response_params

        def note_decompression(**params: Any) -> None:
            self.raw = not params.get("auto_decompress", True)
            set_response_params(**params)

        protocol.set_response_params = note_decompression

    def write(self, data: Any) -> None:
        self.written(bytes(data))

    def is_closing(self) -> bool:
        return self._closed

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            if not self._loop.is_closed():
                out_of_time = getattr(self._request._timer, "_cancelled", False)
                self.client_left(timed_out="TimeoutError" if out_of_time else None)
                self._loop.call_soon(self._protocol.connection_lost, None)

    abort = close

    def pause_reading(self) -> None:
        pass

    def resume_reading(self) -> None:
        pass

    def give(self, data: bytes) -> None:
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
        if failure.name == "timeout":
            read_timeout = getattr(aiohttp, "SocketTimeoutError", aiohttp.ServerTimeoutError)
            return (
                read_timeout("Timeout on reading data from socket")
                if self._timeout.sock_read and failure.raised != "TimeoutError"
                else TimeoutError()
            )
        return _connection_error(aiohttp, self._request, failure)

    async def wanted(self) -> None:
        if self._protocol._payload and not self._protocol._payload.is_eof():
            await self.reading.wait()

    def playing(self) -> None:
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

    async def converse(self, request: bytes, arrived: Callable[[bytes], bool]) -> None:
        def heard(data: bytes) -> bool:
            if not data and self._connector.closed:  # the session hung up, not the server
                self.close()
                return True
            return arrived(data)

        transport = self._real.transport
        transport.set_protocol(listener := _Listener(heard, transport.get_protocol()))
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
    """Passes a real connection's bytes on within the same turn of the loop, as the client would get them."""

    def __init__(self, arrived: Callable[[bytes], bool], owner: Any) -> None:
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._arrived = arrived
        self._owner = owner

    def data_received(self, data: bytes) -> None:
        try:
            if not self.ended.done() and self._arrived(data) and not self.ended.done():
                self.ended.set_result(None)
        except Exception as error:
            self.ended.set_exception(error)

    def connection_lost(self, exc: Exception | None) -> None:
        if exc and not self.ended.done():
            self.ended.set_exception(exc)
        self.data_received(b"")
        self._owner.connection_lost(None)
