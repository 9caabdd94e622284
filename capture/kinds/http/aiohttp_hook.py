"""aiohttp, hooked at its connector: the session gets a connection whose transport is ours."""

import asyncio
import ssl
from collections.abc import Callable
from typing import Any

from ... import stack
from ...patches import Patches
from ...tape import Tape
from .async_wire import Line
from .failures import Failure
from .request import tape_for

_Function = Callable[..., Any]


def install(patches: Patches, aiohttp: Any) -> None:
    """Hook connecting, and the two moments that a transport cannot see: a wait for data, and its timeout."""

    def hook(connect: _Function) -> _Function:
        async def hooked(connector: Any, request: Any, traces: Any, timeout: Any) -> Any:
            if "upgrade" in request.headers:  # not an exchange, so it is the socket guard's to judge
                return await connect(connector, request, traces, timeout)
            if not (tape := tape_for(str(request.url))):
                with stack.live():
                    return await connect(connector, request, traces, timeout)
            if request.proxy and hasattr(connector, "_update_proxy_auth_header_and_build_proxy_req"):
                connector._update_proxy_auth_header_and_build_proxy_req(request)
            protocol = connector._factory()
            protocol.force_close()  # keeps it out of the pool
            line = _Line(
                tape,
                aiohttp,
                request,
                protocol,
                timeout,
                lambda: connect(connector, request, traces, timeout),
            )
            protocol.connection_made(line)
            connector._acquired.add(protocol)  # so that closing the session closes it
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
            protocol.transport.client_left(timed_out=True)
        time_out(protocol)

    return hooked


class _Line(Line, asyncio.Transport):
    def __init__(
        self, tape: Tape, aiohttp: Any, request: Any, protocol: Any, timeout: Any, connect: _Function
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
        self._incoming = asyncio.StreamReader()

    def write(self, data: Any) -> None:
        self.written(bytes(data))

    def is_closing(self) -> bool:
        return self._closed

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            if not self._loop.is_closed():
                self.client_left(timed_out=getattr(self._request._timer, "_cancelled", False))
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
        aiohttp, key, error = self._aiohttp, self._request.connection_key, failure.built_in()
        if failure.name == "connect-timeout":
            return self._connect_timeout()
        if failure.name == "timeout":
            read_timeout = getattr(aiohttp, "SocketTimeoutError", aiohttp.ServerTimeoutError)
            return (
                read_timeout("Timeout on reading data from socket")
                if self._timeout.sock_read
                else TimeoutError()
            )
        if isinstance(error, ssl.SSLCertVerificationError):
            return aiohttp.ClientConnectorCertificateError(key, error)
        if failure.name == "reset":
            return error
        name = {"tls": "ClientConnectorSSLError", "unresolved": "ClientConnectorDNSError"}.get(
            failure.name, ""
        )
        return getattr(aiohttp, name, aiohttp.ClientConnectorError)(key, error)

    async def wanted(self) -> None:
        if self._protocol._payload and not self._protocol._payload.is_eof():
            await self.reading.wait()

    async def connect(self, request: bytes) -> None:
        try:
            self._real = await self._connect()
        except TimeoutError as error:
            raise self._connect_timeout() from error
        transport = self._real.transport
        transport.set_protocol(_Listener(self._incoming, transport.get_protocol()))
        transport.write(request)

    async def read(self) -> bytes:
        return await self._incoming.read(2**16)

    def disconnect(self) -> None:
        if self._real:
            self._real.close()

    def _connect_timeout(self) -> Exception:
        error = getattr(self._aiohttp, "ConnectionTimeoutError", self._aiohttp.ServerTimeoutError)
        return error(f"Connection timeout to host {self._request.url}")


class _Listener(asyncio.Protocol):
    """Takes a real connection's bytes, and tells its owner only of its end."""

    def __init__(self, incoming: asyncio.StreamReader, owner: Any) -> None:
        self._incoming = incoming
        self._owner = owner

    def data_received(self, data: bytes) -> None:
        self._incoming.feed_data(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if exc:
            self._incoming.set_exception(exc)
        else:
            self._incoming.feed_eof()
        self._owner.connection_lost(None)
