"""The requests and outcomes of HTTP calls and WebSockets, and the requests of inbound messages."""

from dataclasses import dataclass, field
from typing import Annotated

from ..protocols.http.headers import Headers
from ..protocols.http.response import has_body, lengths_conflict
from .records import NOT_STORED, Outcome, Request

#: HTTP headers as one text, with a line for each, in their order.
HeaderBlock = Annotated[str | None, "header lines"]


@dataclass(frozen=True)
class Origin:
    """Where one value in an HTTP request came from."""

    #: "header NAME", "cookie NAME" or "query NAME".
    place: str
    #: The variable that held it.
    variable: str | None = None
    #: "client" if the caller did not choose it.
    given_by: str | None = None
    #: The check of a cookie that is no credential. Unlike a secret's, it must agree.
    check: str | None = None


@dataclass(frozen=True)
class HttpRequest(Request):
    """An HTTP request."""

    method: str
    url: str
    headers: HeaderBlock = None
    #: The case of a golden set that this request was made for, as JSON.
    case: str | None = None
    #: Who wrote the request: "code", "capture http" or "capture model". If None, the headers, the socket
    #: and the order of a repeated key are not compared.
    chosen_by: str | None = None
    origins: tuple[Origin, ...] = ()
    #: The path of the Unix socket that it went to.
    socket: str | None = None
    #: A form that repeats a key, or a multipart body, as it was sent. Its key leaves some of it out.
    form: bytes = field(default=b"", repr=False, metadata=NOT_STORED)


@dataclass(frozen=True)
class HttpOutcome(Outcome):
    """The head of an HTTP response or of a WebSocket handshake, and how the exchange ended."""

    #: None if no response came.
    status: int | None = None
    reason: str | None = None
    #: None for HTTP/1.1.
    version: str | None = None
    #: As the server sent them.
    headers: HeaderBlock = None
    #: The stored body was decompressed.
    decoded: bool = False
    #: How to compress it again (`protocols/http/packing.py`). If None, it is served decompressed.
    packing: str | None = None
    #: How vcrpy held a decoded body: "compressed" or "plain".
    vcrpy_body: str | None = None
    #: The client's exception, where it has several for one failure.
    raised: str | None = None
    #: The caller stopped reading.
    closed_early: bool = False
    #: The caller was waiting for more when it stopped.
    cancelled: bool = False
    #: No answer comes until the caller gives up. Only a fault sets this.
    hangs: bool = field(default=False, metadata=NOT_STORED)

    @property
    def never_started(self) -> bool:
        """Whether the request failed before any response came."""
        return self.error is not None and self.status is None

    @property
    def is_cut_short(self) -> bool:
        """Whether a failure or the caller ended the exchange before its response was complete."""
        return self.error is not None or self.closed_early

    def keeps_alive(self, method: str, headers: Headers) -> bool:
        """Whether the connection can take another request, once the client has had these headers."""
        if self.status is None or self.is_cut_short:
            return False
        if "close" in (headers.get("connection") or "").lower() or self.version == "HTTP/1.0":
            return False
        is_framed = "content-length" in headers or "transfer-encoding" in headers
        return is_framed or not has_body(method, self.status)

    def served_headers(self, method: str, length: int | None) -> Headers:
        """Return the headers, corrected for a body that was decoded or redacted and now has this length."""
        headers = Headers.parse(self.headers)
        if self.decoded:
            headers = headers.without("content-encoding")
        announced = headers.get("content-length")
        is_right = announced is None or (announced == str(length) and not self.is_cut_short)
        if is_right or not has_body(method, self.status or 0) or lengths_conflict(announced):
            return headers
        for index, (name, value) in enumerate(headers):
            if name.lower() != "content-length":
                continue
            if length is None or (self.is_cut_short and self.decoded):
                return Headers([*headers.without("content-length"), ("Transfer-Encoding", "chunked")])
            if self.is_cut_short:  # The client must still see a body that is shorter than announced.
                length = max(length + 1, int(value) if value.isdecimal() and len(value) < 19 else 0)
            headers[index] = name, str(length)
        return headers


@dataclass(frozen=True)
class WebSocketRequest(Request):
    """The opening of a WebSocket. Its outcome is an `HttpOutcome`."""

    url: str
    headers: HeaderBlock = None
    #: These three are as in `HttpRequest`.
    chosen_by: str | None = None
    origins: tuple[Origin, ...] = ()
    socket: str | None = None


@dataclass(frozen=True)
class InboundRequest(Request):
    """How an inbound message arrived: as an HTTP request, or else `by` another way."""

    method: str | None = None
    #: With its query.
    path: str | None = None
    headers: HeaderBlock = None
    #: "lines" or "tap".
    by: str | None = None
    #: What `capture.tap` was given: "json", "text" or "bytes".
    form: str | None = None
