"""httpx and httpx2, hooked at their network transports. Mock, ASGI and WSGI transports are left alone."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.protocols.http.headers import Headers
from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.draft import HttpDraft
from ...tape.patches import Patches
from ...tape.provenance import Provenance
from ...tape.script import HttpScript
from ..http import failures
from ..http.call import HttpCall, tape_for
from ..http.failures import Failure
from ..http.response_player import ResponsePlayer
from ..http.response_recorder import ResponseRecorder

_Function = Callable[..., Any]

_ERRORS = {
    **dict.fromkeys(("refused", "unresolved", "unreachable", "tls"), "ConnectError"),
    "connect-timeout": "ConnectTimeout",
    "timeout": "ReadTimeout",
    "reset": "ReadError",
    "dropped": "RemoteProtocolError",
    "undecodable": "DecodingError",
}
_RARER = ("ProxyError", "LocalProtocolError", "PoolTimeout", "WriteTimeout", "WriteError", "ReadError")
_MOCKING = ("respx", "pytest_httpx")


def install(patches: Patches, httpx: Any) -> None:
    """Hook the sync and the async transport."""

    def hook(send: _Function) -> _Function:
        def handle_request(transport: Any, request: Any) -> Any:
            __tracebackhide__ = True
            url = str(request.url)
            if _is_not_ours(url, send, transport._pool.handle_request):
                return send(transport, request)
            if tape := tape_for(url):
                return tape.answer(
                    _Sync(tape, httpx, request, url, request.read(), lambda: send(transport, request))
                )
            with bypass.live():
                return send(transport, request)

        return handle_request

    def hook_async(send: _Function) -> _Function:
        async def handle_async_request(transport: Any, request: Any) -> Any:
            __tracebackhide__ = True
            url = str(request.url)
            if _is_not_ours(url, send, transport._pool.handle_async_request):
                return await send(transport, request)
            if tape := tape_for(url):
                body = await request.aread()
                return await tape.answer(
                    _Async(tape, httpx, request, url, body, lambda: send(transport, request))
                )
            with bypass.live():
                return await send(transport, request)

        return handle_async_request

    patches.wrap(httpx.HTTPTransport, "handle_request", hook)
    patches.wrap(httpx.AsyncHTTPTransport, "handle_async_request", hook_async)


def error_for(httpx: Any, failure: Failure) -> Exception:
    """Return httpx's exception for a recorded failure."""
    name = failure.raised if failure.raised in _RARER else _ERRORS[failure.name]
    return getattr(httpx, name)(str(failure))


def _is_not_ours(url: str, send: object, pool: object) -> bool:
    """Whether httpx will refuse the URL by itself, or a mocking library waits below to answer."""
    return (
        not url.startswith(("http:", "https:")) or _is_mock(send) or _is_mock(getattr(pool, "__func__", pool))
    )


@lru_cache(maxsize=8)
def _is_mock(function: object) -> bool:
    return getattr(function, "__globals__", {}).get("__name__", "").startswith(_MOCKING)


@cache
def _stream_class(httpx: Any) -> Any:
    class Stream(httpx.SyncByteStream, httpx.AsyncByteStream):
        def __init__(self, chunks: Any, on_close: Any) -> None:
            self._chunks, self._on_close = chunks, on_close

        def __iter__(self) -> Iterator[bytes]:
            return self._chunks

        def __aiter__(self) -> AsyncIterator[bytes]:
            return self._chunks

        def close(self) -> None:
            if self._on_close:
                self._on_close()

        async def aclose(self) -> None:
            if self._on_close:
                await self._on_close()

    return Stream


class _Call(HttpCall[Any]):
    """What the sync and the async call share."""

    def __init__(
        self, tape: ActiveTape, httpx: Any, request: Any, url: str, body: bytes, send: Callable[[], Any]
    ) -> None:
        super().__init__(tape, request.method, url, request.headers.raw, body)
        self._httpx = httpx
        self._given = request
        self._send = send
        self._timeout = request.extensions.get("timeout", {}).get("read")

    def _response(
        self, status: int, headers: Headers, extensions: Any, chunks: Any, on_close: Any = None
    ) -> Any:
        raw = [(to_bytes(name), to_bytes(value)) for name, value in headers]
        stream = _stream_class(self._httpx)(chunks, on_close)
        return self._httpx.Response(status, headers=raw, stream=stream, extensions=extensions)

    def _played(self, reply: ResponsePlayer, chunks: Any) -> Any:
        outcome = reply.outcome
        extensions = {"http_version": to_bytes(outcome.version or "HTTP/1.1")}
        if outcome.version != "HTTP/2":
            extensions["reason_phrase"] = to_bytes(outcome.reason or "")
        return self._response(outcome.status or 0, reply.headers, extensions, chunks)

    def _recorded(
        self, draft: HttpDraft, notes: ResponseRecorder, real: Any, chunks: Any, on_close: Any
    ) -> Any:
        extensions = real.extensions
        connection = extensions.get("network_stream")
        draft.is_fake = connection is None or connection.get_extra_info("socket") is None
        version = extensions.get("http_version", b"HTTP/1.1")
        notes.head(real.status_code, extensions.get("reason_phrase", b""), version, real.headers.raw)
        if notes.rewritten:
            return self._response(real.status_code, notes.headers, extensions, chunks, on_close)
        real.stream = _stream_class(self._httpx)(chunks, on_close)
        return real

    @contextmanager
    def _sending(
        self, draft: HttpDraft, notes: ResponseRecorder, trace: Callable[[Any], Any]
    ) -> Generator[None]:
        """Only the real connection pool reports its progress, so a call that reports none met a mock."""
        draft.is_fake = True
        extensions = self._given.extensions
        self._given.extensions = {**extensions, "trace": trace(extensions.get("trace"))}
        try:
            with bypass.live(), self._noting(notes):
                yield
        except self._httpx.TransportError as error:
            draft.is_fake = (
                draft.is_fake and not isinstance(error, self._httpx.PoolTimeout)
            ) or failures.is_typed(error)
            raise
        finally:
            self._given.extensions = extensions

    @contextmanager
    def _noting(self, notes: ResponseRecorder) -> Generator[None]:
        try:
            yield
        except Failure as failure:
            raise error_for(self._httpx, failure) from None
        except (self._httpx.TransportError, OSError) as error:
            connecting = isinstance(
                error, self._httpx.ConnectError | self._httpx.ConnectTimeout | self._httpx.ProxyError
            )
            raised = type(error).__name__
            notes.fail(
                failures.name_of(error, connecting=connecting),
                str(error),
                raised if raised in _RARER else None,
            )
            raise
        except (GeneratorExit, FieldtapeError):
            raise
        except BaseException:
            notes.leave(cancelled=True)
            raise


class _Sync(_Call):
    def record(self, draft: HttpDraft, provenance: Provenance) -> Any:
        draft.source = provenance.here
        notes = ResponseRecorder(draft)

        def tracing(callers: Any) -> Callable[[str, Any], None]:
            def trace(event: str, details: Any) -> None:
                draft.is_fake = False
                if callers:
                    callers(event, details)

            return trace

        with self._sending(draft, notes, tracing):
            real = self._send()
        stream = real.stream

        def chunks() -> Iterator[bytes]:
            with self._noting(notes):
                yield from filter(None, map(notes.chunk, stream))
            notes.end()

        def close() -> None:
            notes.leave()
            stream.close()

        return self._recorded(draft, notes, real, chunks(), close)

    def play(self, script: HttpScript) -> Any:
        reply = ResponsePlayer(script)
        chunks = self._follow(reply)
        next(chunks)
        return self._played(reply, chunks)

    def _follow(self, reply: ResponsePlayer) -> Iterator[bytes | None]:
        try:
            for step in reply.steps(self._timeout):
                if isinstance(step, float):
                    time.sleep(step)
                else:
                    yield step  # pyright: ignore[reportReturnType]
        except Failure as failure:
            raise error_for(self._httpx, failure) from None


class _Async(_Call):
    async def record(self, draft: HttpDraft, provenance: Provenance) -> Any:
        draft.source = provenance.here
        notes = ResponseRecorder(draft)

        def tracing(callers: Any) -> Callable[[str, Any], Awaitable[None]]:
            async def trace(event: str, details: Any) -> None:
                draft.is_fake = False
                if callers:
                    await callers(event, details)

            return trace

        with self._sending(draft, notes, tracing):
            real = await self._send()
        stream = real.stream
        coming = aiter(stream)

        async def read() -> bytes | None:
            with self._noting(notes):
                while (data := await anext(coming, None)) is not None:
                    if data := notes.chunk(data):
                        return data
            notes.end()
            return None

        async def close() -> None:
            notes.leave()
            await stream.aclose()
            if hasattr(coming, "aclose"):
                await coming.aclose()

        return self._recorded(draft, notes, real, _Chunks(read), close)

    async def play(self, script: HttpScript) -> Any:
        reply = ResponsePlayer(script)
        steps = reply.steps(self._timeout, cancellable=True)

        async def read() -> bytes | None:
            try:
                while isinstance(step := next(steps, None), float):
                    import anyio  # pyright: ignore[reportMissingImports]

                    await anyio.sleep(step)
            except Failure as failure:
                raise error_for(self._httpx, failure) from None
            return step  # pyright: ignore[reportReturnType]

        await read()
        return self._played(reply, _Chunks(read))


class _Chunks:
    """An async iterator that, unlike a generator, needs no clean-up when it is abandoned."""

    def __init__(self, read: Callable[[], Awaitable[bytes | None]]) -> None:
        self._read = read

    def __aiter__(self) -> _Chunks:
        return self

    async def __anext__(self) -> bytes:
        if (data := await self._read()) is None:
            raise StopAsyncIteration
        return data

    async def aclose(self) -> None:
        """Nothing to do. httpx2 closes the iterators that it is given."""
