"""A client's connection to one of our listeners."""

import select
import socket
from collections.abc import Iterator, Sequence
from contextlib import suppress
from http import HTTPStatus

from ....cassettes._base import clock
from ....cassettes._base.quantities import size
from ....cassettes._base.text import to_bytes, to_text
from ....cassettes.model import HttpOutcome
from ....cassettes.protocols.http.headers import Headers
from ..process import pipes
from . import wire

_FOR_ONE_HOP = ("host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "expect")
_FRAMING = ("transfer-encoding", "content-length")


def headers_to_pass_on(request: wire.Request) -> Headers:
    """A request's headers, without those that were about the connection that it came on."""
    pairs = Headers((to_text(name), to_text(value)) for name, value in request.headers)
    return pairs.without(*_FOR_ONE_HOP, *_FRAMING)


def body_to_pass_on(request: wire.Request) -> bytes | None:
    """A request's body, or None if it had none, not even an empty one."""
    return request.body if any(name.lower().decode() in _FRAMING for name, _ in request.headers) else None


class ClientConnection:
    """Reads whole requests, and refuses those that are malformed or past a limit."""

    def __init__(
        self,
        connection: socket.socket,
        *,
        longest_body: int,
        longest_head: int = 2**20,
        patience: float | None = None,
    ) -> None:
        """`patience` is the time that a client has for each request."""
        self.socket = connection
        self._longest_body = longest_body
        self._longest_head = longest_head
        self._patience = patience
        #: Why the last request was refused.
        self.refusal: str | None = None
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def requests(self, origin: str) -> Iterator[wire.Request]:
        """Each request on this connection. One whose target is only a path gets `origin` before it."""
        ahead = b""
        while True:
            reader = wire.RequestReader(origin, self._longest_head)
            try:
                request = self._read(reader, ahead)
            except TimeoutError:
                request = (
                    self.refuse(408, f"it took more than {self._patience:g} s") if reader.written else None
                )
            except wire.NotHttp as error:
                request = self.refuse(error.status, error.cause)
            if request is None:
                return
            ahead = reader.ahead
            yield request
            if reader.is_last:
                return

    def _read(self, reader: wire.RequestReader, data: bytes) -> wire.Request | None:
        deadline, said_continue = self._patience and clock.ticks() + self._patience, False
        while True:
            request = reader.feed(data)
            if reader.body_size > self._longest_body:
                return self.refuse(413, f"its body is over the limit of {size(self._longest_body)}")
            if request:
                self.socket.settimeout(self._patience)
                return request
            if reader.awaits_continue and not said_continue:
                said_continue = True
                self.socket.sendall(wire.CONTINUE)
            self.socket.settimeout(deadline and max(deadline - clock.ticks(), 0.001))
            if not (data := self.socket.recv(2**16)):
                return self.refuse(400, "it was cut short") if reader.written.strip() else None

    def refuse(self, status: int, cause: str) -> None:
        """Turn a request down, and end the connection."""
        self.refusal = f"{status} {HTTPStatus(status).phrase}: {cause}"
        with suppress(OSError):
            self.answer(status, f"fieldtape refused this request: {cause}.\n", [("Connection", "close")])
            # Closing on unread bytes would reset the connection before the client has seen the answer.
            self.socket.shutdown(socket.SHUT_WR)
            deadline = clock.ticks() + 1
            self.socket.settimeout(1)
            while clock.ticks() < deadline and self.socket.recv(2**16):
                pass

    def answer(
        self, status: int, text: str = "", headers: Sequence[tuple[str, str]] = (), *, method: str = ""
    ) -> None:
        """Send a response of our own."""
        body = to_bytes(text)
        own = [("Content-Type", "text/plain; charset=utf-8"), ("X-Content-Type-Options", "nosniff")] * bool(
            body
        )
        all_headers = Headers([*own, ("Content-Length", str(len(body))), *headers])
        head = wire.head(HttpOutcome(status, HTTPStatus(status).phrase), all_headers)
        self.socket.sendall(head + body * (method != "HEAD"))

    def leaves_within(self, seconds: float) -> bool:
        """Wait, and say whether the client has gone."""
        gone = getattr(select, "POLLRDHUP", select.POLLIN)
        pipes.wait({self.socket.fileno(): gone}, seconds)
        return bool(pipes.ready(self.socket.fileno(), gone))
