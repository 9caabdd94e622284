"""Hook the HTTP clients that do their I/O outside Python, by running vcrpy's stubs against the current tape.

These are tornado's curl client, and the httpx transports of httpx-curl-cffi and pyreqwest. A stub converts
the client's request and response, and takes a `_TapeCassette` for a vcrpy cassette. Stubs know nothing of
network failures, so those are recorded and replayed here. vcrpy is imported at the first call under a tape.
"""

import inspect
import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import HTTP
from ....cassettes.model import HttpRequest
from ....cassettes.protocols.http.headers import Headers
from ...tape import bypass
from ...tape.active import ActiveTape
from ...tape.context.provenance import Provenance
from ...tape.draft import Draft, HttpDraft
from ...tape.patches import Patches
from ...tape.script import HttpScript
from .. import socket_guard
from ..http import failures
from ..http.call import HttpCall, tape_for
from ..http.failures import CURL_FAILURES, Failure
from ..http.response_player import ResponsePlayer
from ..http.response_recorder import ResponseRecorder
from . import httpx_hook
from .refusal import unsupported_call

_Function = Callable[..., Any]

#: The status by which tornado says that no response came.
_NO_RESPONSE = 599
_CURLE_GOT_NOTHING = 52


def install_tornado(patches: Patches, module: Any) -> None:
    """Hook tornado's `CurlAsyncHTTPClient`."""
    patches.wrap(module.CurlAsyncHTTPClient, "fetch_impl", partial(_hook_tornado, module))


def install_curl_cffi(patches: Patches, module: Any) -> None:
    """Hook the transports of httpx-curl-cffi."""
    patches.wrap(module.CurlTransport, "handle_request", _hook_transport)
    patches.wrap(module.AsyncCurlTransport, "handle_async_request", _hook_async_transport)


def install_pyreqwest(patches: Patches, module: Any) -> None:
    """Hook pyreqwest's transports for httpx."""
    patches.wrap(module.SyncHttpxTransport, "handle_request", _hook_transport)
    patches.wrap(module.HttpxTransport, "handle_async_request", _hook_async_transport)


def _hook_transport(send: _Function) -> _Function:
    def handle_request(transport: Any, request: Any) -> Any:
        __tracebackhide__ = True
        if not (cassette := _cassette_for(str(request.url), send)):
            with _unguarded(str(request.url)):
                return send(transport, request)

        def send_live(*args: Any) -> Any:
            with bypass.live(), socket_guard.lifted():
                return send(*args)

        with _httpx_stub(cassette, "vcr_handle_request", send_live, request) as stub:
            return stub(transport, request)

    return handle_request


def _hook_async_transport(send: _Function) -> _Function:
    async def handle_async_request(transport: Any, request: Any) -> Any:
        __tracebackhide__ = True
        if not (cassette := _cassette_for(str(request.url), send)):
            with _unguarded(str(request.url)):
                return await send(transport, request)

        async def send_live(*args: Any) -> Any:
            with bypass.live(), socket_guard.lifted():
                return await send(*args)

        with _httpx_stub(cassette, "vcr_handle_async_request", send_live, request) as stub:
            return await stub(transport, request)

    return handle_async_request


@contextmanager
def _httpx_stub(cassette: "_TapeCassette", name: str, send: _Function, request: Any) -> Generator[_Function]:
    """Yield vcrpy's stub for a transport method, and record or replay the failure of the call."""
    __tracebackhide__ = True
    httpx = sys.modules["httpx2" if type(request).__module__.startswith("httpx2") else "httpx"]
    try:
        stub = getattr(_import_stubs("httpx_stubs"), name)(cassette, send, httpx)
    except (ImportError, AttributeError, TypeError):
        cause = f"vcrpy {sys.modules['vcr'].__version__} has no stub that fits this httpx transport"
        raise cassette.refuse(cause, "Upgrade it: pip install -U vcrpy") from None
    cassette.timeout = request.extensions.get("timeout", {}).get("read")
    try:
        yield stub
    except Failure as failure:
        recorded: Any = getattr(httpx, failure.raised, None)
        if httpx.RequestError in getattr(recorded, "__mro__", ()):
            raise recorded(str(failure)) from None
        raise httpx_hook.error_for(httpx, failure) from None
    except httpx.RequestError as error:
        connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        kind = CURL_FAILURES.get(getattr(error.__cause__, "code", 0))
        cassette.fail(kind or failures.name_of(error, connecting=connecting), error, type(error).__name__)
        raise
    except BaseException as error:
        cassette.abandon(error)
        raise


def _hook_tornado(module: Any, fetch: _Function) -> _Function:
    def fetch_impl(client: Any, request: Any, callback: _Function) -> None:
        __tracebackhide__ = True
        if not (cassette := _cassette_for(request.url, fetch)):
            return fetch(client, request, partial(_finish, _unguarded(request.url), callback))
        cassette.timeout = request.request_timeout
        cassette.client_decodes = bool(request.decompress_response)
        cassette.raw = not request.decompress_response

        def fetch_live(client: Any, request: Any, record_response: _Function) -> None:
            def finished(response: Any) -> None:
                error = response.error
                if isinstance(error, module.CurlError):
                    kind = CURL_FAILURES.get(error.errno, "dropped")
                    cassette.fail(kind, error.message, f"CurlError {error.errno}")
                elif error and not response._error_is_response_code:
                    cassette.abandon(error)
                else:
                    return record_response(response)
                return callback(response)

            in_flight = _unguarded(request.url)
            with bypass.live():
                fetch(client, request, partial(_finish, in_flight, finished))

        try:
            if request.body_producer or request.header_callback or request.streaming_callback:
                cause = "vcrpy's stub for tornado's curl client takes no streaming or header callbacks"
                raise cassette.refuse(cause, "Use tornado's SimpleAsyncHTTPClient")
            stub = _import_stubs("tornado_stubs").vcr_fetch_impl(cassette, fetch_live)
            return stub(client, request, callback)
        except Failure as failure:
            error = module.CurlError(_curl_code(failure), str(failure))
        except FieldtapeError as miss:
            error = miss
        return callback(module.HTTPResponse(request, _NO_RESPONSE, error=error))

    return fetch_impl


def _unguarded(url: str) -> ExitStack:
    """Lift the socket guard, if a tape is recording, until the stack is closed."""
    in_flight = ExitStack()
    if (tape := tape_for(url)) and not tape.offline:
        in_flight.enter_context(socket_guard.lifted())
    return in_flight


def _finish(in_flight: ExitStack, callback: _Function, response: Any) -> None:
    in_flight.close()
    callback(response)


def _curl_code(failure: Failure) -> int:
    """Return the libcurl error code that was recorded, or else the usual one for such a failure."""
    recorded = failure.raised.removeprefix("CurlError ")
    if recorded.isdecimal() and len(recorded) <= 3:
        return int(recorded)
    codes = {kind: code for code, kind in CURL_FAILURES.items()}
    codes |= {"connect-timeout": codes["timeout"], "unreachable": codes["refused"]}
    return codes.get(failure.name, _CURLE_GOT_NOTHING)


def _import_stubs(name: str) -> Any:
    with bypass.live():  # vcrpy imports every installed client, and the tape must not see what they run
        return import_module(f"vcr.stubs.{name}")


def _cassette_for(url: str, send: _Function) -> "_TapeCassette | None":
    """Return the cassette for one call, or None if the call passes through or vcrpy itself serves it."""
    tape = tape_for(url)
    defined_in = getattr(send, "__globals__", {}).get("__name__", "")
    if tape is None or getattr(tape, "verbatim", False) or defined_in.startswith("vcr."):
        return None
    package = (inspect.unwrap(send).__module__ or "").partition(".")[0]
    return _TapeCassette(tape, url, is_mocked=package not in ("tornado", "httpx_curl_cffi", "pyreqwest"))


class _TapeCassette:
    """The part of `vcr.cassette.Cassette` that stubs use, for one call on a tape."""

    #: The tape raises its own miss, so a stub never has to refuse a call.
    write_protected = False
    timeout: float | None = None
    #: The client decompresses the body itself, and leaves Content-Encoding in the headers.
    client_decodes = False
    #: The caller wants the body as it was sent.
    raw = False

    def __init__(self, tape: ActiveTape, url: str, *, is_mocked: bool) -> None:
        self.tape = tape
        self.url = url
        self._is_mocked = is_mocked
        self._draft: HttpDraft | None = None
        self._recorder: ResponseRecorder | None = None
        self._response: dict[str, Any] | None = None

    def __call__(self) -> "_TapeCassette":
        """Return the cassette. Newer stubs take such a function, and older ones the cassette itself."""
        return self

    def _try_play_response(self, request: Any) -> dict[str, Any] | None:
        """Return the recorded response, or None if the stub is to make the real call."""
        __tracebackhide__ = True
        headers = [(to_bytes(name), to_bytes(str(value))) for name, value in request.headers.items()]
        call = _Call(self.tape, request.method, self.url, headers, request.body or b"")
        served = self.tape.answer(call)
        if not isinstance(served, Draft):
            served.hurry()  # Waiting for its turn would block an event loop.
            asked = None if self.client_decodes else call.request
            return _whole_response(ResponsePlayer(served, asked, raw=self.raw), self.timeout)
        served.is_fake = self._is_mocked
        self._draft, self._recorder = served, ResponseRecorder(served, raw=self.raw)
        return None

    def can_play_response_for(self, request: Any) -> bool:
        """Whether the tape replays. Older stubs ask this, and then call `play_response`."""
        __tracebackhide__ = True
        self._response = self._try_play_response(request)
        return self._response is not None

    def play_response(self, _request: Any) -> dict[str, Any] | None:
        """Return the response that `can_play_response_for` found."""
        return self._response

    def append(self, _request: Any, response: dict[str, Any]) -> None:
        """Record a real response."""
        assert self._recorder
        grouped: dict[str, list[str]] = dict(response["headers"])
        headers = Headers((name, value) for name, values in grouped.items() for value in values)
        headers = headers.without("x-http-reason")  # tornado makes this one up
        if self.client_decodes and headers.get("content-encoding") in ("gzip", "deflate"):
            headers = headers.without("content-encoding", "content-length")
        self._recorder.head(
            response["status"]["code"],
            to_bytes(response["status"]["message"] or ""),
            to_bytes(response.get("http_version", "HTTP/1.1")),
            [(to_bytes(name), to_bytes(value)) for name, value in headers],
        )
        # The draft keeps either error, and the stub must go on to hand its caller the response.
        with suppress(Failure, FieldtapeError):
            self._recorder.chunk(response["body"]["string"])
        self._recorder.end()

    def refuse(self, cause: str, fix: str) -> FieldtapeError:
        """Return the miss for a call that no stub can serve."""
        return unsupported_call(self.tape, HTTP.subject(HttpRequest("GET", self.url)), cause, fix)

    def fail(self, kind: str, message: object, raised: str) -> None:
        """Record a network failure."""
        if self._recorder:
            self._recorder.fail(kind, str(message), raised)

    def abandon(self, error: BaseException) -> None:
        """End a real call that was cancelled, or stopped by an error that could not be replayed."""
        if not (self._draft and self._recorder):
            return
        if isinstance(error, Exception):
            self._draft.error = FieldtapeError(
                f"The call to {self._draft.kind.subject(self._draft.request)} raised {type(error).__name__}, "
                "which cannot be replayed, so nothing was stored.\nRemove its cause, and record again."
            )
        self._recorder.leave(cancelled=True)


class _Call(HttpCall[HttpDraft | HttpScript]):
    """A call whose draft or script goes back to the `_TapeCassette`, since the stub does the I/O."""

    def record(self, draft: HttpDraft, provenance: Provenance) -> HttpDraft:
        draft.source = provenance.here
        return draft

    def play(self, script: HttpScript) -> HttpScript:
        return script


def _whole_response(player: ResponsePlayer, timeout: float | None) -> dict[str, Any]:
    """Return a recording in vcrpy's layout. Waits are skipped, since they would block an event loop."""
    body = b"".join(step for step in player.steps(timeout) if isinstance(step, bytes))
    headers: dict[str, list[str]] = {}
    for name, value in player.headers:
        headers.setdefault(name, []).append(value)
    return {
        "status": {"code": player.outcome.status, "message": player.outcome.reason or ""},
        "http_version": player.outcome.version or "HTTP/1.1",
        "headers": headers,
        "body": {"string": body},
    }
