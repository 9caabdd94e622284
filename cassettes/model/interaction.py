"""An interaction: one real call, with the bytes that passed and their times."""

import datetime as dt
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self

from ..protocols import message_body
from ..protocols.http.headers import Headers
from ..protocols.sqlite import RowChange
from .file_changes import FileChange, WatchedPath
from .function_records import FunctionOutcome, FunctionRequest
from .grpc_records import GrpcOutcome, GrpcRequest
from .http_records import HttpOutcome, HttpRequest, InboundRequest, WebSocketRequest
from .process_records import ProcessOutcome, ProcessRequest
from .records import Outcome, OutcomeT_co, Request, RequestT_co
from .secret import Secret
from .source import Source

if TYPE_CHECKING:
    from ..protocols.models import ModelCall

#: The capture time of an interaction that has none.
UNDATED = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


class Event(NamedTuple):
    """Bytes that crossed a channel `at` seconds into a call. No bytes means that the channel closed."""

    at: float
    channel: str
    data: bytes


class CallParts:
    """Shortcuts to the parts of a request and an outcome. A part that the kind lacks is None or empty."""

    request: Request
    outcome: Outcome

    @property
    def argv(self) -> list[str]:
        """A process's command line."""
        return list(self.request.argv) if isinstance(self.request, ProcessRequest) else []

    @property
    def terminal(self) -> str | None:
        """The size of a process's terminal, as in "80x24", if it had one."""
        return self.request.terminal if isinstance(self.request, ProcessRequest) else None

    @property
    def method(self) -> str | None:
        """An HTTP request's method."""
        return self.request.method if isinstance(self.request, HttpRequest | InboundRequest) else None

    @property
    def url(self) -> str | None:
        """The URL of an HTTP request, a WebSocket or a gRPC call."""
        request = self.request
        return request.url if isinstance(request, HttpRequest | WebSocketRequest | GrpcRequest) else None

    @property
    def request_headers(self) -> Headers:
        """The headers of a request."""
        if isinstance(self.request, HttpRequest | WebSocketRequest | GrpcRequest | InboundRequest):
            return Headers.parse(self.request.headers)
        return Headers()

    @property
    def watched(self) -> tuple[WatchedPath, ...]:
        """The paths that were watched while a command ran, as the cassette stores them."""
        return self.outcome.watched if isinstance(self.outcome, ProcessOutcome) else ()

    @property
    def files(self) -> list[FileChange]:
        """The watched files that a command created, changed or removed."""
        return [change for path in self.watched for change in path.file_changes()]

    @property
    def rows(self) -> list[RowChange]:
        """The rows that a command changed in watched SQLite files."""
        return [row for file in self.files for row in file.rows]


@dataclass(frozen=True)
class Interaction(CallParts, Generic[RequestT_co, OutcomeT_co]):
    """One real call, from its request to its outcome."""

    #: "process", "http", "websocket", "grpc", "function" or "inbound".
    kind: str
    #: What the caller asked for. Its class depends on the kind.
    request: RequestT_co  # pyright: ignore[reportIncompatibleVariableOverride]
    events: tuple[Event, ...] = field(repr=False)
    #: How the call ended. Its class depends on the kind.
    outcome: OutcomeT_co  # pyright: ignore[reportIncompatibleVariableOverride]
    captured_at: dt.datetime
    source: Source
    #: Where the call was made, as "path:line".
    site: str | None = None
    #: Which test made it, in a cassette that tests share.
    test: str | None = None
    #: The placeholders that stand in the stored form, such as "secret:API_KEY" and "path:home".
    redacted: tuple[str, ...] = ()
    #: Which of its cassette's separate runs it belongs to, counted from 0.
    take: int = 0
    #: What is known of the secrets behind those placeholders.
    secrets: tuple[Secret, ...] = ()
    #: Which later run of `--fieldtape=new` added it, counted from 1.
    addition: int = 0
    #: It was just recorded, and came from another thread or process than the main one. :meta private:
    in_background: bool = field(default=False, repr=False, compare=False)

    def with_origin(self, captured_at: dt.datetime, source: Source) -> Self:
        """Return the interaction with another date and source, and all that it has parsed. :meta private:"""
        changed = copy(self)
        vars(changed).update(captured_at=captured_at, source=source)
        return changed

    def with_outcome(self, **changes: Any) -> Self:
        """Return the interaction with some fields of its outcome changed. :meta private:"""
        return replace(self, outcome=replace(self.outcome, **changes))

    def stream(self, channel: str) -> bytes:
        """Return all the bytes of one channel."""
        return b"".join([event.data for event in self.events if event.channel == channel])

    @property
    def stdin(self) -> bytes:
        """What a process was given."""
        return self.stream("stdin")

    @property
    def stdout(self) -> bytes:
        """What a process wrote to its standard output."""
        return self.stream("stdout")

    @property
    def stderr(self) -> bytes:
        """What a process wrote to its standard error."""
        return self.stream("stderr")

    @property
    def screen(self) -> str:
        """A process's output as a person would have read it: no escapes, and redraws and repeats folded."""
        from ..protocols.terminal.screen import cleaned

        return cleaned(self.stdout)

    @property
    def tail(self) -> str:
        """The last 2,000 characters of `screen`, for a failure message."""
        from ..protocols.terminal.screen import tail

        return tail(self.stdout)

    @property
    def exit_code(self) -> int | None:
        """A process's exit code: negative for a signal, None if it never started or never ended."""
        return self.outcome.exit_code if isinstance(self.outcome, ProcessOutcome) else None

    @property
    def sent(self) -> bytes:
        """An HTTP request's body."""
        return self.stream("sent")

    @property
    def status(self) -> int | None:
        """An HTTP response's status, or None if there was no response."""
        return self.outcome.status if isinstance(self.outcome, HttpOutcome) else None

    @property
    def headers(self) -> Headers:
        """A response's headers as they describe `body`, or an inbound request's."""
        if isinstance(self.outcome, HttpOutcome):
            return self.outcome.served_headers(self.method or "", len(self.body))
        if isinstance(self.outcome, GrpcOutcome):
            return Headers.parse(self.outcome.headers)
        return self.request_headers

    @property
    def body(self) -> bytes:
        """The body of an HTTP response or an inbound message, decompressed."""
        return self.stream("body")

    @property
    def path(self) -> str:
        """An inbound request's path, with its query."""
        return (self.request.path or "") if isinstance(self.request, InboundRequest) else ""

    @property
    def message(self) -> Any:
        """An inbound message as its receiver would read it: JSON's value, a form's fields, text or bytes."""
        form = self.request.form if isinstance(self.request, InboundRequest) else None
        return message_body.parse(self.body, form, self.headers.get("content-type") or "")

    @cached_property
    def secrets_by_name(self) -> dict[str, Secret]:
        """The same as `secrets`, by the names in their placeholders."""
        return {secret.name: secret for secret in self.secrets}

    @cached_property
    def model(self) -> "ModelCall | None":
        """The conversation and the answer, if this is a call to a model."""
        from ..protocols.models import recognise

        if isinstance(self.request, HttpRequest) and self.request.method == "POST":
            is_whole = isinstance(self.outcome, HttpOutcome) and not self.outcome.closed_early
            read_to_end = is_whole and 200 <= (self.status or 0) < 300
            return recognise(self.request.url, self.sent, self.body, read_to_end=read_to_end)
        return None


ProcessInteraction = Interaction[ProcessRequest, ProcessOutcome]
HttpInteraction = Interaction[HttpRequest, HttpOutcome]
WebSocketInteraction = Interaction[WebSocketRequest, HttpOutcome]
GrpcInteraction = Interaction[GrpcRequest, GrpcOutcome]
FunctionInteraction = Interaction[FunctionRequest, FunctionOutcome]
InboundInteraction = Interaction[InboundRequest, Outcome]
