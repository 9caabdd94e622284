"""What a cassette holds. Everything here is frozen, and knows nothing of files."""

from .cassette import Cassette, Trust
from .file_changes import FileChange, StoredChange, WatchedPath, WrittenFolder
from .grpc_records import GrpcOutcome, GrpcRequest
from .interaction import (
    UNDATED,
    CallParts,
    Event,
    FunctionInteraction,
    GrpcInteraction,
    HttpInteraction,
    InboundInteraction,
    Interaction,
    ProcessInteraction,
    WebSocketInteraction,
)
from .recipe import Metadata, Step
from .records import (
    FunctionOutcome,
    FunctionRequest,
    HttpOutcome,
    HttpRequest,
    InboundRequest,
    ListedFolder,
    NamedFile,
    Outcome,
    ProcessOutcome,
    ProcessRequest,
    Request,
    WebSocketRequest,
)
from .secret import Secret
from .source import Source

__all__ = [
    "UNDATED",
    "CallParts",
    "Cassette",
    "Event",
    "FileChange",
    "FunctionInteraction",
    "FunctionOutcome",
    "FunctionRequest",
    "GrpcInteraction",
    "GrpcOutcome",
    "GrpcRequest",
    "HttpInteraction",
    "HttpOutcome",
    "HttpRequest",
    "InboundInteraction",
    "InboundRequest",
    "Interaction",
    "ListedFolder",
    "Metadata",
    "NamedFile",
    "Outcome",
    "ProcessInteraction",
    "ProcessOutcome",
    "ProcessRequest",
    "Request",
    "Secret",
    "Source",
    "Step",
    "StoredChange",
    "Trust",
    "WatchedPath",
    "WebSocketInteraction",
    "WebSocketRequest",
    "WrittenFolder",
]
