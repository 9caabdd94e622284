"""HTTP/1.1 bytes, for the clients that are hooked at their socket. Nothing here does any I/O.

Such a client still builds its request and parses its response, so redirects, cookies and errors are its own.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import h11

from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.model import HttpOutcome
from ....cassettes.protocols.http.headers import Headers
from ....cassettes.protocols.http.response import has_body
from .failures import Failure
from .response_player import ResponsePlayer
from .response_recorder import ResponseRecorder

CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"
_LONGEST_HEAD = 2**20


class Request(NamedTuple):
    """A whole request, in the order that `HttpCall` takes."""

    method: str
    url: str
    headers: list[tuple[bytes, bytes]]
    body: bytes


class NotHttp(ValueError):
    """What a client wrote cannot be read. `status` is what a server answers to it."""

    def __init__(self, origin: str, cause: str, status: int) -> None:
        super().__init__(f"fieldtape cannot read this request to {origin} as HTTP/1.1: {cause}")
        self.cause = cause
        self.status = status if status < 500 else 400


class RequestReader:
    """Gathers what a client writes until that is a whole request."""

    def __init__(self, origin: str, longest_head: int = _LONGEST_HEAD) -> None:
        #: Every byte, to be sent on as it is.
        self.written = bytearray()
        self._origin = origin
        self._parser = h11.Connection(h11.SERVER, longest_head)
        self._longest_head = longest_head
        self._head: h11.Request | None = None
        self._body = bytearray()

    @property
    def awaits_continue(self) -> bool:
        """Whether the client holds its body back until it hears `CONTINUE`."""
        return self._parser.they_are_waiting_for_100_continue

    @property
    def body_size(self) -> int:
        """How long the body is, or is said to become."""
        said = dict(self._head.headers).get(b"content-length", b"0") if self._head else b"0"
        return max(len(self._body), int(said[:19]))

    @property
    def ahead(self) -> bytes:
        """What came after a whole request."""
        return bytes(self._parser.trailing_data[0])

    @property
    def is_last(self) -> bool:
        """Whether the client will send no other request on this connection."""
        return self._parser.their_state is h11.MUST_CLOSE

    def feed(self, data: bytes) -> Request | None:
        """Take bytes, and give the request once it is whole. Raises `NotHttp`."""
        if not data:
            return None
        self.written += data
        self._parser.receive_data(data)
        try:
            while (event := self._parser.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
                if isinstance(event, h11.Request):
                    self._head = event
                    if len(self.written) - len(self.ahead) > self._longest_head:
                        raise NotHttp(self._origin, "its headers are too long", 431)
                elif isinstance(event, h11.Data):
                    self._body += event.data
                elif self._head:
                    target = to_text(self._head.target)  # a whole URL, if it is for a proxy
                    url = self._origin + target if target.startswith("/") else target
                    return Request(
                        self._head.method.decode(), url, self._head.headers.raw_items(), bytes(self._body)
                    )
        except h11.RemoteProtocolError as error:
            cause = "its headers are too long" if error.error_status_hint == 431 else str(error)
            raise NotHttp(self._origin, cause, error.error_status_hint) from None
        return None


class Tee:
    """Notes a real response from its bytes. The client gets those same bytes unless the body is decoded."""

    def __init__(self, method: str, notes: ResponseRecorder) -> None:
        self._notes = notes
        self._held = b""
        self._parser: Any = h11.Connection(h11.CLIENT, _LONGEST_HEAD)
        self._parser.send(h11.Request(method=method, target="/", headers=[("Host", "-")]))
        self._parser.send(h11.EndOfMessage())
        self._chunked = self._head_given = False
        #: The response has ended, in one way or another.
        self.done = False

    def feed(self, data: bytes) -> bytes:
        """Take the server's bytes (none at their end), and give the client's. May raise `Failure`."""
        notes, parts = self._notes, list[bytes]()
        if self.done:
            return data
        self._held += data
        self._parser.receive_data(data)
        try:
            while not self.done and (event := self._parser.next_event()) is not h11.NEED_DATA:
                if isinstance(event, h11.Response):
                    version = b"HTTP/" + event.http_version
                    notes.head(
                        event.status_code, event.reason, version, event.headers.raw_items(), can_wait=True
                    )
                    self._chunked = "transfer-encoding" in Headers.parse(notes.outcome.headers)
                elif isinstance(event, h11.Data):
                    parts += filter(
                        None,
                        [notes.chunk(bytes(event.data), continued=self._chunked and not event.chunk_start)],
                    )
                elif not isinstance(event, h11.InformationalResponse):
                    notes.end()
                    self.done = True
                    parts.append(b"")
        except h11.RemoteProtocolError as error:
            self.done = True
            if data or (not notes.outcome.status and not b"HTTP/".startswith(self._held[:5])):
                notes.spoil(str(error))
            else:
                notes.fail(
                    "dropped",
                    str(error) if notes.outcome.status else "Server disconnected without a response.",
                )
        if notes.undecided and not self.done:
            return b""
        held, self._held = self._held, b""
        if not notes.rewritten:
            return held
        headers, head_given, self._head_given = notes.headers, self._head_given, True
        return b"".join(
            [
                b"" if head_given else head(notes.outcome, headers),
                *(_framed(part, headers) for part in parts),
            ]
        )


def play(
    reply: ResponsePlayer, timeout: float | None = None, *, cancellable: bool = False
) -> Iterator[float | bytes]:
    """A reply's steps as waits and bytes. A connection that was dropped just ends, as the real one did."""
    headers = reply.headers
    # Without framing, a torn end would pass for a whole one, and HTTP/2's chunks would run together.
    needs_framing = reply.outcome.error or reply.outcome.version == "HTTP/2"
    if needs_framing and "content-length" not in headers and "transfer-encoding" not in headers:
        headers = Headers([*headers, ("Transfer-Encoding", "chunked")])
    try:
        for step in reply.steps(timeout, cancellable=cancellable):
            if step is None:
                yield head(reply.outcome, headers)
            else:
                yield _framed(step, headers) if isinstance(step, bytes) else step
    except Failure as failure:
        if failure.name not in ("dropped", "undecodable"):
            raise
    else:
        if has_body(reply.method, reply.outcome.status or 0) and (ending := _framed(b"", headers)):
            yield ending


def head(outcome: HttpOutcome, headers: Headers) -> bytes:
    """A response's status line and headers."""
    version = "HTTP/1.0" if outcome.version == "HTTP/1.0" and not _is_chunked(headers) else "HTTP/1.1"
    lines = [f"{version} {outcome.status} {(outcome.reason or '')}", *map(": ".join, headers), "", ""]
    return to_bytes("\r\n".join(lines))


def _is_chunked(headers: Headers) -> bool:
    return "chunked" in (headers.get("transfer-encoding") or "").lower()


def _framed(data: bytes, headers: Headers) -> bytes:
    return b"%x\r\n%s\r\n" % (len(data), data) if _is_chunked(headers) else data
