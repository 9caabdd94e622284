"""The request and the outcome of a gRPC call."""

from dataclasses import dataclass

from .http_records import HeaderBlock, Origin
from .records import Outcome, Request


@dataclass(frozen=True)
class GrpcRequest(Request):
    """A call of a gRPC method, or a question about a channel's state."""

    #: "grpc://TARGET/SERVICE/METHOD". A question has no service.
    url: str
    #: Its metadata, with an entry for each call credential.
    headers: HeaderBlock = None
    #: These three are as in `HttpRequest`.
    chosen_by: str | None = None
    origins: tuple[Origin, ...] = ()
    socket: str | None = None
    has_deadline: bool = False
    #: Its channel was made with no tape open, so `headers` may lack that channel's credentials.
    older_channel: bool = False

    @property
    def is_question(self) -> bool:
        """Whether it asks for a channel's state, and is no call."""
        return self.url.count("/") == 3


@dataclass(frozen=True)
class GrpcOutcome(Outcome):
    """The status of a gRPC call, with its details as `message`, and the types of its messages."""

    #: The name of the status code, such as "NOT_FOUND".
    code: str | None = None
    #: The initial and the trailing metadata.
    headers: HeaderBlock = None
    trailers: HeaderBlock = None
    #: grpcio's `debug_error_string`.
    debug: str | None = None
    #: The caller ended the call.
    cancelled: bool = False
    #: The full names of the types of the messages, where they are known.
    sent_type: str | None = None
    received_type: str | None = None
    #: The number and the type of each field that was used (`protocols/grpc/fields.py`).
    fields: tuple[str, ...] = ()
