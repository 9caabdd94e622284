"""What a cassette holds. Everything here is frozen, and knows nothing of files."""

from .cassette import Cassette, Trust
from .file_changes import FileChange, StoredChange, WatchedPath, WrittenFolder
from .function_records import FunctionOutcome, FunctionRequest
from .grpc_records import GrpcOutcome, GrpcRequest
from .http_records import HttpOutcome, HttpRequest, InboundRequest, WebSocketRequest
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
from .process_records import ListedFolder, NamedFile, ProcessOutcome, ProcessRequest
from .recipe import Metadata, Step
from .records import Outcome, Request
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
