"""Hook tornado's SimpleAsyncHTTPClient where it connects, and give it one end of a socket pair."""

from __future__ import annotations

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

from ...tape.active import ActiveTape
from ...tape.patches import Patches
from ..http.async_bridge import AsyncBridge
from ..http.call import tape_for
from ..http.failures import Failure
from ..http.wire import READ_SIZE

_Function = Callable[..., Any]


def install(patches: Patches, client: Any) -> None:
    """Hook the start of each request."""

    def hook(run: _Function) -> _Function:
        async def hooked(fetch: Any) -> None:
            if tape := tape_for(fetch.request.url):
                tcp_client = fetch.tcp_client

                async def connect(*args: Any, **kwargs: Any) -> Any:
                    connect_live = partial(tcp_client.connect, *args, **kwargs)
                    return _Bridge(tape, client, fetch, connect_live).client_end

                fetch.tcp_client = SimpleNamespace(connect=connect)
            await run(fetch)  # not under `bypass.live`, which a redirect's next hop would inherit

        return hooked

    patches.wrap(client._HTTPConnection, "run", hook)


class _Bridge(AsyncBridge):
    def __init__(self, tape: ActiveTape, client: Any, fetch: Any, connect: _Function) -> None:
        super().__init__(tape, f"{fetch.parsed.scheme}://{fetch.parsed.netloc}")
        self.raw = not fetch.request.decompress_response
        self._streams: Any = sys.modules["tornado.iostream"]
        self._client = client
        self._fetch = fetch
        self._connect = connect
        self._real: Any = None
        self._server_end, self.client_end = (
            self._streams.IOStream(end, max_buffer_size=fetch.max_buffer_size) for end in socket.socketpair()
        )
        self._written: Any = None
        self._listening = asyncio.ensure_future(self._listen())
        time_out = fetch._on_timeout

        def on_timeout(*args: Any) -> None:
            self.client_closed(timed_out="HTTPTimeoutError")
            time_out(*args)

        fetch._on_timeout = on_timeout

    async def _listen(self) -> None:
        try:
            with suppress(self._streams.StreamClosedError):
                while True:
                    self.receive_from_client(await self._server_end.read_bytes(READ_SIZE, partial=True))
        finally:
            self._server_end.close()
            self.client_closed()

    def feed_client(self, data: bytes) -> None:
        if self._server_end.closed():
            return
        if data:
            self._written = self._server_end.write(data)
        else:
            self._after_writing(self._server_end.close)

    def fail(self, error: Exception) -> None:
        self._after_writing(lambda: self._fetch._handle_exception(type(error), error, None))

    def _after_writing(self, action: Callable[[], object]) -> None:
        if self._written:
            self._written.add_done_callback(lambda _: action())  # pyright: ignore[reportUnknownLambdaType]
        else:
            action()

    async def wait_for_read(self) -> None:
        for _ in range(5):  # tornado needs several loop iterations to read, parse and call back
            await asyncio.sleep(0)

    def error_for(self, failure: Failure) -> Exception:
        if failure.name.endswith("timeout"):
            during = "while connecting" if failure.name == "connect-timeout" else "during request"
            return self._client.HTTPTimeoutError(f"Timeout {during}")
        return failure.built_in()

    async def connect(self) -> None:
        try:
            self._real = await self._connect()
        except TimeoutError as error:
            raise self.error_for(Failure("connect-timeout")) from error

    async def exchange(self, request: bytes, on_data: Callable[[bytes], bool]) -> None:
        self._real.write(request)
        try:
            while not on_data(await self._real.read_bytes(READ_SIZE, partial=True)):
                pass
        except self._streams.StreamClosedError as error:
            if error.real_error:
                raise error.real_error from None
            on_data(b"")

    def disconnect(self) -> None:
        if self._real:
            self._real.close()
