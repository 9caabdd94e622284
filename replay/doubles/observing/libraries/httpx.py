"""Observe the mock transports of httpx and httpx2, and those that tests define."""

from contextvars import ContextVar
from typing import Any

from ..calls import http_call
from ..places import made_at, project_path
from ..real_answers import note_observed_call, note_real_call
from .watcher import Places, Seen, Watcher

_WRAPPING_STREAMS = ("ByteStream", "IteratorByteStream", "BoundSyncStream", "BoundAsyncStream")
#: The streamed answer that is on its way to a client.
_on_its_way: "ContextVar[_Copy | None]" = ContextVar("fieldtape_streamed_answer", default=None)


def install(watcher: Watcher, httpx: Any) -> None:
    """Note each answer of a `MockTransport`, and each response that test code built and a client got."""
    name = httpx.__name__

    def built(seen: Seen) -> None:
        if project_path(watcher.root, seen.caller.f_code.co_filename):
            watcher.remember(seen.args[0], made_at(watcher.root, seen.caller))
        elif seen.caller.f_globals["__name__"].startswith(f"{name}._transports."):
            note_real_call()

    def handled(seen: Seen) -> None:
        if not seen.passed_on:
            transport = seen.args[0]
            places = watcher.supplied_at(watcher.made_at(transport), transport.handler, seen.result)
            note(
                watcher, places, f"{name}.MockTransport", seen.argument(1, "request"), seen.result, seen.error
            )

    def sent(seen: Seen) -> None:
        is_answer = seen.error is None or isinstance(seen.error, httpx.TransportError | OSError)
        if is_answer and not seen.passed_on and (places := watcher.in_tests(seen)):
            note(watcher, places, f"{name} transport", seen.argument(1, "request"), seen.result, seen.error)
        if copy := _on_its_way.get():
            _on_its_way.set(None)
            if str(seen.argument(1, "request").url) == copy.url:
                bound = seen.result.stream
                bound._stream = _Copying(bound._stream, copy)

    watcher.after(httpx.Response, "__init__", built)
    watcher.remember_instances(httpx.MockTransport)
    watcher.after(httpx.MockTransport, "handle_request", handled)
    watcher.after(httpx.MockTransport, "handle_async_request", handled)
    watcher.after(httpx.Client, "_send_single_request", sent)
    watcher.after(httpx.AsyncClient, "_send_single_request", sent)


def note(
    watcher: Watcher, places: Places, library: str, request: Any, response: Any, error: Exception | None
) -> None:
    """Note a typed answer to a request. A stream is noted as far as the code under test reads it."""
    asked = request.method, request.url, request.headers.raw, _body(request)
    if error:
        return watcher.answered(places, library, http_call(*asked, error=error))
    head: dict[str, Any] = {"status": response.status_code, "response_headers": response.headers.raw}
    if isinstance(body := _body(response), bytes):
        return watcher.answered(places, library, http_call(*asked, **head, body=body))
    copy = _Copy(str(request.url))

    def note_what_was_read() -> None:
        call = http_call(*asked, **head, body=b"".join(copy.chunks))
        watcher.answered(places, library, call.with_outcome(unfinished=not copy.is_whole))

    note_observed_call()
    _on_its_way.set(copy)
    return watcher.later(note_what_was_read)


def _body(message: Any) -> object:
    """Return the bytes of a request or a response, or its stream if only reading would tell them."""
    if isinstance(content := getattr(message, "_content", None), bytes):
        return content
    stream: Any = message.stream
    while type(stream).__name__ in _WRAPPING_STREAMS:
        stream = stream._stream
    return b"".join(stream) if type(stream) in (list, tuple) else stream


class _Copy:
    """What has been read of a streamed answer."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.chunks: list[bytes] = []
        self.is_whole = False


class _Copying:
    """Copies what passes through a stream or its iterator. A generator would change how they close."""

    def __init__(self, source: Any, copy: _Copy) -> None:
        self._source = source
        self._copy = copy

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def __iter__(self) -> "_Copying":
        return _Copying(iter(self._source), self._copy)

    def __aiter__(self) -> "_Copying":
        return _Copying(aiter(self._source), self._copy)

    def __next__(self) -> bytes:
        try:
            chunk = next(self._source)
        except StopIteration:
            self._copy.is_whole = True
            raise
        self._copy.chunks.append(chunk)
        return chunk

    async def __anext__(self) -> bytes:
        try:
            chunk = await anext(self._source)
        except StopAsyncIteration:
            self._copy.is_whole = True
            raise
        self._copy.chunks.append(chunk)
        return chunk
