"""Read requests from, and send responses to, a client of one of fieldtape's listeners."""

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
from ..process.pumping import pipes
from . import wire

_HOP_BY_HOP = ("host", "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "expect")
_FRAMING = ("transfer-encoding", "content-length")
_PLAIN_TEXT = [("Content-Type", "text/plain; charset=utf-8"), ("X-Content-Type-Options", "nosniff")]


def forwardable_headers(request: wire.Request) -> Headers:
    """Return a request's headers without the hop-by-hop and framing ones."""
    pairs = Headers((to_text(name), to_text(value)) for name, value in request.headers)
    return pairs.without(*_HOP_BY_HOP, *_FRAMING)


def forwardable_body(request: wire.Request) -> bytes | None:
    """Return a request's body, or None if its headers declare no body at all."""
    return request.body if any(name.lower().decode() in _FRAMING for name, _ in request.headers) else None


class ClientConnection:
    """A connection that reads whole requests, and refuses malformed or oversized ones."""

    def __init__(
        self,
        connection: socket.socket,
        *,
        longest_body: int,
        longest_head: int = 2**20,
        patience: float | None = None,
    ) -> None:
        """`patience` is the number of seconds that a client has to send each request."""
        self.socket = connection
        self._longest_body = longest_body
        self._longest_head = longest_head
        self._patience = patience
        #: Why the last request was refused.
        self.refusal: str | None = None
        if connection.family != socket.AF_UNIX:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def requests(self, origin: str) -> Iterator[wire.Request]:
        """Yield each request. `origin` is put in front of a target that is only a path."""
        trailing = b""
        while True:
            reader = wire.RequestReader(origin, self._longest_head)
            try:
                request = self._read(reader, trailing)
            except TimeoutError:
                if reader.written:
                    self.refuse(408, f"it took more than {self._patience:g} s")
                return
            except wire.NotHttp as error:
                self.refuse(error.status, error.cause)
                return
            if request is None:
                return
            trailing = reader.trailing
            yield request
            if reader.is_last:
                return

    def _read(self, reader: wire.RequestReader, data: bytes) -> wire.Request | None:
        deadline = clock.ticks() + self._patience if self._patience else None
        sent_continue = False
        while True:
            request = reader.feed(data)
            if reader.body_size > self._longest_body:
                return self.refuse(413, f"its body is over the limit of {size(self._longest_body)}")
            if request:
                self.socket.settimeout(self._patience)
                return request
            if reader.awaits_continue and not sent_continue:
                sent_continue = True
                self.socket.sendall(wire.CONTINUE)
            self.socket.settimeout(max(deadline - clock.ticks(), 0.001) if deadline else None)
            if not (data := self.socket.recv(wire.READ_SIZE)):
                return self.refuse(400, "it was cut short") if reader.written.strip() else None

    def refuse(self, status: int, cause: str) -> None:
        """Answer with an error status, and end the connection."""
        self.refusal = f"{status} {HTTPStatus(status).phrase}: {cause}"
        with suppress(OSError):
            self.answer(status, f"fieldtape refused this request: {cause}.\n", [("Connection", "close")])
            # Closing on unread bytes would reset the connection before the client has seen the answer.
            self.socket.shutdown(socket.SHUT_WR)
            deadline = clock.ticks() + 1
            self.socket.settimeout(1)
            while clock.ticks() < deadline and self.socket.recv(wire.READ_SIZE):
                pass

    def answer(
        self, status: int, text: str = "", headers: Sequence[tuple[str, str]] = (), *, method: str = ""
    ) -> None:
        """Send a response, which is plain text unless `headers` name another type."""
        body = to_bytes(text)
        content_headers = [pair for pair in _PLAIN_TEXT if body and pair[0] not in Headers(headers)]
        all_headers = Headers([*content_headers, ("Content-Length", str(len(body))), *headers])
        head = wire.head(HttpOutcome(status, HTTPStatus(status).phrase), all_headers)
        self.socket.sendall(head if method == "HEAD" else head + body)

    def disconnects_within(self, seconds: float) -> bool:
        """Wait up to `seconds`, and return whether the client has disconnected."""
        hang_up = getattr(select, "POLLRDHUP", select.POLLIN)
        pipes.wait({self.socket.fileno(): hang_up}, seconds)
        return bool(pipes.ready(self.socket.fileno(), hang_up))
