"""Parse and write HTTP/1.1 for the clients that are hooked at their socket. Nothing here does any I/O.

Such a client still builds its request and parses its response, so redirects, cookies and errors are its own.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import h11

from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.model import HttpOutcome
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.protocols.http.response import has_body, lengths_conflict
from .failures import Failure
from .response_player import ResponsePlayer
from .response_recorder import ResponseRecorder

CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"
READ_SIZE = 2**16
_MAX_HEAD_SIZE = 2**20
_HEAD = re.compile(rb"(HTTP/1\.[01]) ([2-5]\d\d) ?([^\r\n\0]*+)\r?\n((?:[^\s:\0]++:[^\r\n\0]*+\r?\n)*+)")
_HEAD_IS_CUT = "Server disconnected in the middle of the headers."


class Request(NamedTuple):
    """A complete request, with its fields in the order of `HttpCall`'s arguments."""

    method: str
    url: str
    headers: list[tuple[bytes, bytes]]
    body: bytes


class NotHttp(ValueError):
    """A client's request cannot be parsed. `status` is what a server would answer."""

    def __init__(self, origin: str, cause: str, status: int) -> None:
        super().__init__(f"fieldtape cannot read this request to {origin} as HTTP/1.1: {cause}")
        self.cause = cause
        self.status = status if status < 500 else 400


class RequestReader:
    """Collects what a client writes until it is a complete request."""

    def __init__(self, origin: str, longest_head: int = _MAX_HEAD_SIZE) -> None:
        #: Every byte, to be sent on as it is.
        self.written = bytearray()
        self._origin = origin
        self._parser = h11.Connection(h11.SERVER, longest_head)
        self._longest_head = longest_head
        self._head: h11.Request | None = None
        self._body = bytearray()

    @property
    def awaits_continue(self) -> bool:
        """Whether the client holds its body back until it receives `CONTINUE`."""
        return self._parser.they_are_waiting_for_100_continue

    @property
    def body_size(self) -> int:
        """The size of the body so far, or its declared size if that is larger."""
        declared = dict(self._head.headers).get(b"content-length", b"0") if self._head else b"0"
        return max(len(self._body), int(declared[:19]))  # 19 digits exceed any limit

    @property
    def trailing(self) -> bytes:
        """The bytes that came after the complete request."""
        return bytes(self._parser.trailing_data[0])

    @property
    def is_last(self) -> bool:
        """Whether the client will send no other request on this connection."""
        return self._parser.their_state is h11.MUST_CLOSE

    def feed(self, data: bytes) -> Request | None:
        """Add bytes, and return the request once it is complete. Raises `NotHttp`."""
        if not data:
            return None
        self.written += data
        self._parser.receive_data(data)
        try:
            while (event := self._parser.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
                if isinstance(event, h11.Request):
                    self._head = event
                    if len(self.written) - len(self.trailing) > self._longest_head:
                        raise NotHttp(self._origin, "its headers are too long", 431)
                elif isinstance(event, h11.Data):
                    self._body += event.data
                elif self._head:
                    target = to_text(self._head.target)  # a whole URL, if it is for a proxy
                    url = self._origin + target if target.startswith("/") else target
                    headers = self._head.headers.raw_items()
                    return Request(self._head.method.decode(), url, headers, bytes(self._body))
        except h11.RemoteProtocolError as error:
            cause = "its headers are too long" if error.error_status_hint == 431 else str(error)
            raise NotHttp(self._origin, cause, error.error_status_hint) from None
        return None


def response_parser(method: str, *headers: tuple[str, str]) -> Any:
    """Return an h11 connection that expects the response to such a request."""
    parser = h11.Connection(h11.CLIENT, _MAX_HEAD_SIZE)
    parser.send(h11.Request(method=method, target="/", headers=[("Host", "-"), *headers]))
    parser.send(h11.EndOfMessage())
    return parser


class Tee:
    """Records a real response from its bytes."""

    def __init__(self, method: str, recorder: ResponseRecorder, *, skips_hints: bool = True) -> None:
        """A client that does not skip hints takes an interim response such as 103 for the final one."""
        self._skips_hints = skips_hints
        self._recorder = recorder
        self._method = method
        #: What has come so far, until the head is complete.
        self._start = bytearray()
        self._parser = response_parser(method)
        self._chunked = False
        #: The response has ended, in one way or another.
        self.done = False

    def feed(self, data: bytes) -> bytes:
        """Record the server's bytes (empty at EOF), and return them for the client."""
        recorder = self._recorder
        if self.done:
            return data
        if not recorder.outcome.status:
            self._start += data
            if not b"HTTP/".startswith(self._start[:5]):  # The client gives up before the parser would.
                recorder.reject(f"it starts with {bytes(self._start[:20])!r}")
                self.done = True
                return data
        self._parser.receive_data(data)
        try:
            while not self.done and (event := self._parser.next_event()) is not h11.NEED_DATA:
                if isinstance(event, h11.Response):
                    self._head(event)
                    self._chunked = "transfer-encoding" in Headers.parse(recorder.outcome.headers)
                elif isinstance(event, h11.Data):
                    continued = self._chunked and not event.chunk_start
                    recorder.chunk(bytes(event.data), continued=continued)
                elif isinstance(event, h11.InformationalResponse):
                    self._start = bytearray(self._parser.trailing_data[0])
                    if event.status_code != 100 and not self._skips_hints:
                        self._head(event)
                        self.done = True
                else:
                    recorder.end()
                    self.done = True
        except h11.RemoteProtocolError as error:
            if not recorder.outcome.status and self._keep_broken_head(is_cut=not data):
                return data
            self.done = True
            if data:
                recorder.reject(str(error))
            elif recorder.outcome.status:
                recorder.fail("dropped", str(error))
            else:
                recorder.fail("dropped", "Server disconnected without a response.")
        return data

    def _head(self, event: h11.Response | h11.InformationalResponse) -> None:
        if not self._recorder.outcome.status:
            version = b"HTTP/" + event.http_version
            self._recorder.head(event.status_code, event.reason, version, event.headers.raw_items())

    def _keep_broken_head(self, *, is_cut: bool) -> bool:
        """Record a head that is cut off or has two lengths, since clients differ in what they make of it."""
        start = bytes(self._start)
        if not (found := _HEAD.match(start + b"\n" if is_cut else start)):
            return False
        lines = (line.partition(b":") for line in found[4].splitlines())
        fields = [(name, value.strip()) for name, _, value in lines]
        lengths = [value for name, value in fields if name.lower() == b"content-length"]
        rest = start[found.end() :]
        has_two_lengths = rest.startswith((b"\r\n", b"\n")) and lengths_conflict(to_text(b",".join(lengths)))
        if not is_cut and not has_two_lengths:
            return False
        self._recorder.head(int(found[2]), found[3], found[1], fields)
        if is_cut:
            self._recorder.fail("dropped", _HEAD_IS_CUT)
            self.done = True
        else:  # A client that reads on goes by the first length.
            framing = b"Content-Length: %s\r\n" % lengths[0] if lengths[0].isdigit() else b""
            self._parser = response_parser(self._method)
            self.feed(b"HTTP/1.1 %s\r\n%s%s" % (found[2], framing, rest))
        return True


def play(
    player: ResponsePlayer, timeout: float | None = None, *, cancellable: bool = False
) -> Iterator[float | bytes]:
    """Yield a response as waits and bytes. A dropped connection just ends, as the real one did."""
    headers = player.headers
    # Without framing, a truncated body would look complete, and HTTP/2's chunks would run together.
    is_head_cut = player.outcome.message == _HEAD_IS_CUT
    needs_framing = (player.outcome.error and not is_head_cut) or player.outcome.version == "HTTP/2"
    if needs_framing and "content-length" not in headers and "transfer-encoding" not in headers:
        headers = Headers([*headers, ("Transfer-Encoding", "chunked")])
    try:
        for step in player.steps(timeout, cancellable=cancellable):
            if step is None:
                yield head(player.outcome, headers).removesuffix(b"\r\n" if is_head_cut else b"")
            else:
                yield _framed(step, headers) if isinstance(step, bytes) else step
    except Failure as failure:
        if failure.name not in ("dropped", "undecodable"):
            raise
    else:
        if has_body(player.method, player.outcome.status or 0) and (ending := _framed(b"", headers)):
            yield ending


def head(outcome: HttpOutcome, headers: Headers) -> bytes:
    """Return a response's status line and headers as bytes."""
    version = "HTTP/1.0" if outcome.version == "HTTP/1.0" and not _is_chunked(headers) else "HTTP/1.1"
    lines = [f"{version} {outcome.status} {outcome.reason or ''}", *map(": ".join, headers), "", ""]
    return to_bytes("\r\n".join(lines))


def _is_chunked(headers: Headers) -> bool:
    return "chunked" in (headers.get("transfer-encoding") or "").lower()


def _framed(data: bytes, headers: Headers) -> bytes:
    return b"%x\r\n%s\r\n" % (len(data), data) if _is_chunked(headers) else data
