"""Hook httpx and httpx2 at their network transports. Mock, ASGI and WSGI transports are left alone."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import Any

from ....cassettes._base import clock
from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ...tape import bypass, waiting
from ...tape.active import ActiveTape
from ...tape.context.provenance import Provenance
from ...tape.draft import HttpDraft
from ...tape.patches import Patches
from ...tape.script import HttpScript
from ..http import failures
from ..http.call import HttpCall, socket_name, tape_for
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
#: Exceptions that a failure's name does not determine, so the cassette stores their own.
_BY_NAME = ("ProxyError", "LocalProtocolError", "PoolTimeout", "WriteTimeout", "WriteError", "ReadError")
_MOCK_LIBRARIES = ("respx", "pytest_httpx")


def install(patches: Patches, httpx: Any) -> None:
    """Hook the sync and the async transport."""

    def hook(send: _Function) -> _Function:
        def handle_request(transport: Any, request: Any) -> Any:
            __tracebackhide__ = True
            url = str(request.url)
            if _should_skip(url, send, transport._pool.handle_request):
                return send(transport, request)
            if tape := tape_for(url):
                body = request.read()
                return tape.answer(_Sync(tape, httpx, request, url, body, send, transport))
            with bypass.live():
                return send(transport, request)

        return handle_request

    def hook_async(send: _Function) -> _Function:
        async def handle_async_request(transport: Any, request: Any) -> Any:
            __tracebackhide__ = True
            url = str(request.url)
            if _should_skip(url, send, transport._pool.handle_async_request):
                return await send(transport, request)
            if tape := tape_for(url):
                body = await request.aread()
                return await tape.answer(_Async(tape, httpx, request, url, body, send, transport))
            with bypass.live():
                return await send(transport, request)

        return handle_async_request

    patches.wrap(httpx.HTTPTransport, "handle_request", hook)
    patches.wrap(httpx.AsyncHTTPTransport, "handle_async_request", hook_async)


def error_for(httpx: Any, failure: Failure) -> Exception:
    """Return httpx's exception for a recorded failure."""
    name = failure.raised if failure.raised in _BY_NAME else _ERRORS[failure.name]
    return getattr(httpx, name)(str(failure))


def _should_skip(url: str, send: object, pool: object) -> bool:
    """Whether httpx will reject the URL itself, or a mocking library below this hook will answer."""
    is_http = url.startswith(("http:", "https:"))
    return not is_http or _is_mock(send) or _is_mock(getattr(pool, "__func__", pool))


@lru_cache(maxsize=8)
def _is_mock(function: object) -> bool:
    return getattr(function, "__globals__", {}).get("__name__", "").startswith(_MOCK_LIBRARIES)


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
        self,
        tape: ActiveTape,
        httpx: Any,
        request: Any,
        url: str,
        body: bytes,
        send: _Function,
        transport: Any,
    ) -> None:
        socket = socket_name(getattr(transport._pool, "_uds", None))
        super().__init__(tape, request.method, url, request.headers.raw, body, socket)
        self._httpx = httpx
        self._original = request
        self._send = partial(send, transport)
        self._timeout = request.extensions.get("timeout", {}).get("read")

    def _played(self, player: ResponsePlayer, chunks: Any) -> Any:
        outcome = player.outcome
        extensions = {"http_version": to_bytes(outcome.version or "HTTP/1.1")}
        if outcome.version != "HTTP/2":
            extensions["reason_phrase"] = to_bytes(outcome.reason or "")
        stream = _stream_class(self._httpx)(chunks, None)
        headers = player.headers.as_bytes()
        return self._httpx.Response(
            outcome.status or 0, headers=headers, stream=stream, extensions=extensions
        )

    def _recorded(
        self, draft: HttpDraft, recorder: ResponseRecorder, real: Any, chunks: Any, on_close: Any
    ) -> Any:
        extensions = real.extensions
        connection = extensions.get("network_stream")
        draft.is_fake = connection is None or connection.get_extra_info("socket") is None
        version = extensions.get("http_version", b"HTTP/1.1")
        recorder.head(real.status_code, extensions.get("reason_phrase", b""), version, real.headers.raw)
        real.stream = _stream_class(self._httpx)(chunks, on_close)
        return real

    @contextmanager
    def _sending(self, draft: HttpDraft, recorder: ResponseRecorder, trace: _Function) -> Generator[None]:
        """Wrap the real call. Only the real connection pool calls `trace`, so silence means a mock."""
        draft.is_fake = True
        extensions = self._original.extensions
        self._original.extensions = {**extensions, "trace": partial(trace, extensions.get("trace"))}
        try:
            with bypass.live(), self._recording_errors(recorder):
                yield
        except self._httpx.TransportError as error:
            if isinstance(error, self._httpx.PoolTimeout):  # it comes before any trace event
                draft.is_fake = False
            draft.is_fake |= failures.is_typed(error)
            raise
        finally:
            self._original.extensions = extensions

    @contextmanager
    def _recording_errors(self, recorder: ResponseRecorder) -> Generator[None]:
        try:
            yield
        except (self._httpx.TransportError, OSError) as error:
            httpx = self._httpx
            connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
            name = failures.name_of(error, connecting=connecting)
            raised = type(error).__name__
            recorder.fail(name, str(error), raised if raised in _BY_NAME else None)
            raise
        except (GeneratorExit, FieldtapeError):
            raise
        except BaseException:
            recorder.leave(cancelled=True)
            raise


class _Sync(_Call):
    def record(self, draft: HttpDraft, provenance: Provenance) -> Any:
        draft.source = provenance.here
        recorder = ResponseRecorder(draft)

        def trace(callers_trace: Any, event: str, details: Any) -> None:
            draft.is_fake = False
            if callers_trace:
                callers_trace(event, details)

        with self._sending(draft, recorder, trace):
            real = self._send(self._original)
        stream = real.stream

        def chunks() -> Iterator[bytes]:
            with self._recording_errors(recorder):
                yield from filter(None, map(recorder.chunk, stream))
            recorder.end()

        def close() -> None:
            recorder.leave()
            stream.close()

        return self._recorded(draft, recorder, real, chunks(), close)

    def play(self, script: HttpScript) -> Any:
        player = ResponsePlayer(script, self.request)
        chunks = self._play_chunks(player)
        next(chunks)  # up to the head
        return self._played(player, chunks)

    def _play_chunks(self, player: ResponsePlayer) -> Iterator[bytes | None]:
        try:
            for step in player.steps(self._timeout, cancellable=True):
                if isinstance(step, float):
                    clock.sleep(step)
                else:
                    yield step  # pyright: ignore[reportReturnType]
        except Failure as failure:
            raise error_for(self._httpx, failure) from None


class _Async(_Call):
    async def record(self, draft: HttpDraft, provenance: Provenance) -> Any:
        draft.source = provenance.here
        recorder = ResponseRecorder(draft)

        async def trace(callers_trace: Any, event: str, details: Any) -> None:
            draft.is_fake = False
            if callers_trace:
                await callers_trace(event, details)

        with self._sending(draft, recorder, trace):
            real = await self._send(self._original)
        stream = real.stream
        iterator = aiter(stream)

        async def read() -> bytes | None:
            with self._recording_errors(recorder):
                while (data := await anext(iterator, None)) is not None:
                    if data := recorder.chunk(data):
                        return data
            recorder.end()
            return None

        async def close() -> None:
            recorder.leave()
            await stream.aclose()
            if hasattr(iterator, "aclose"):
                await iterator.aclose()

        return self._recorded(draft, recorder, real, _Chunks(read), close)

    async def play(self, script: HttpScript) -> Any:
        player = ResponsePlayer(script, self.request)
        steps = player.steps(self._timeout, cancellable=True)

        async def read() -> bytes | None:
            try:
                while isinstance(step := next(steps, None), float):
                    await waiting.pause(step)
            except Failure as failure:
                raise error_for(self._httpx, failure) from None
            return step  # pyright: ignore[reportReturnType]

        await read()  # up to the head
        return self._played(player, _Chunks(read))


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
        """Do nothing. httpx2 closes the iterators that it is given."""
