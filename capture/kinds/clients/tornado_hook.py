"""tornado's own client, hooked where it connects: it gets one end of a socket pair, and we hold the other."""

from __future__ import annotations

import asyncio
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ...tape.active import ActiveTape
from ...tape.patches import Patches
from ..http.async_bridge import Line
from ..http.call import tape_for
from ..http.failures import Failure

_Function = Callable[..., Any]


def install(patches: Patches, client: Any) -> None:
    """Hook each request's start."""

    def hook(run: _Function) -> _Function:
        async def hooked(fetch: Any) -> None:
            if tape := tape_for(fetch.request.url):
                fetch.tcp_client = _Connector(tape, client, fetch)
            await run(fetch)  # never `live`, which the next hop of a redirect would inherit

        return hooked

    patches.wrap(client._HTTPConnection, "run", hook)


class _Connector:
    def __init__(self, tape: ActiveTape, client: Any, fetch: Any) -> None:
        self._parts = tape, client, fetch
        self._real = fetch.tcp_client

    async def connect(self, *args: Any, **kwargs: Any) -> Any:
        return _Line(*self._parts, lambda: self._real.connect(*args, **kwargs)).callers_end


class _Line(Line):
    def __init__(self, tape: ActiveTape, client: Any, fetch: Any, connect: _Function) -> None:
        super().__init__(tape, f"{fetch.parsed.scheme}://{fetch.parsed.netloc}")
        self.raw = not fetch.request.decompress_response
        self._streams: Any = sys.modules["tornado.iostream"]
        self._client = client
        self._fetch = fetch
        self._connect = connect
        self._real: Any = None
        self._ours, self.callers_end = (
            self._streams.IOStream(end, max_buffer_size=fetch.max_buffer_size) for end in socket.socketpair()
        )
        self._written: Any = None
        self._listening = asyncio.ensure_future(self._listen())
        time_out = fetch._on_timeout

        def on_timeout(*args: Any) -> None:
            self.client_left(timed_out="HTTPTimeoutError")
            time_out(*args)

        fetch._on_timeout = on_timeout

    async def _listen(self) -> None:
        try:
            with suppress(self._streams.StreamClosedError):
                while True:
                    self.written(await self._ours.read_bytes(2**16, partial=True))
        finally:
            self._ours.close()
            self.client_left()

    def give(self, data: bytes) -> None:
        if self._ours.closed():
            return
        if data:
            self._written = self._ours.write(data)
        else:
            self._after_writing(self._ours.close)

    def fail(self, error: Exception) -> None:
        self._after_writing(lambda: self._fetch._handle_exception(type(error), error, None))

    def _after_writing(self, action: Callable[[], object]) -> None:
        if self._written:
            self._written.add_done_callback(lambda _: action())  # pyright: ignore[reportUnknownLambdaType]
        else:
            action()

    async def wanted(self) -> None:
        for _ in range(5):  # a turn of the loop each to read the bytes, parse them and call back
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

    async def converse(self, request: bytes, arrived: Callable[[bytes], bool]) -> None:
        self._real.write(request)
        try:
            while not arrived(await self._real.read_bytes(2**16, partial=True)):
                pass
        except self._streams.StreamClosedError as error:
            if error.real_error:
                raise error.real_error from None
            arrived(b"")

    def disconnect(self) -> None:
        if self._real:
            self._real.close()
