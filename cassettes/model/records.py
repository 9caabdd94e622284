"""The requests and outcomes of each kind of call, as frozen records.

A field is stored under its own name, and left out when it is None, false or empty. The format reads and
writes any record by the types of its fields (`format/records.py`), so a new key is one new field here.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, TypeVar

from ..protocols.http.headers import Headers
from ..protocols.http.response import has_body, lengths_conflict
from .file_changes import WatchedPath, WrittenFolder

#: HTTP headers as one text, with a line for each, in their order.
HeaderBlock = Annotated[str | None, "header lines"]
#: Marks a field that exists only while a test runs. No cassette can set it.
NOT_STORED = {"stored": False}


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the caller asked for, apart from its input. Each kind of call has a subclass."""

    #: The input was sent in several parts.
    streamed: bool = False
    #: Paths in the call whose names are random.
    temporary: tuple[str, ...] = ()
    #: The values in the call that its run made, such as "time 2026-12-30" or "port 40123".
    made: tuple[str, ...] = field(default=(), compare=False)
    #: Top-level keys of a JSON input that any value matches. `a=b` says that either name matches.
    unmatched: tuple[str, ...] = ()


#: The fields of an outcome that say when its call ran. Every recording has other values there.
TIMES = ("finished", "ended_ms", "tape_ms")


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How a call ended, apart from its output. Each kind of call has a subclass."""

    #: The name of a failure: an errno for a process, or a network failure such as "refused".
    error: str | None = None
    #: The failure's error message.
    message: str | None = None
    #: The call was still going on when the recording ended.
    unfinished: bool = False
    #: The real thing ended before it had read all its input.
    input_left: bool = False
    #: For a call that overlapped another: its place, from 1, in the order in which such calls finished.
    finished: int | None = field(default=None, compare=False)
    #: The milliseconds from `captured_at` to its end. With this, a replay shows the code the recorded time.
    ended_ms: int | None = field(default=None, compare=False)
    #: For a tape's first call, the milliseconds from `captured_at` to the start of the tape.
    tape_ms: int | None = field(default=None, compare=False)
    #: The fault that this outcome was derived from.
    fault: str | None = field(default=None, metadata=NOT_STORED)

    @property
    def never_started(self) -> bool:
        """Whether the call failed before the real thing gave any answer."""
        return self.error is not None


class Variables(dict[str, str]):
    """A whole environment. It is no plain dict, so that nothing that visits a record's texts enters it."""


@dataclass(frozen=True)
class NamedFile:
    """A file that a command line names, as it was when the command started."""

    #: As the command line has it.
    path: str
    #: Its content must have one of these. With none it is not compared, as for a file that a command wrote.
    digest: tuple[str, ...] = ()
    #: The secrets that the digest leaves out, each as "line:bytes before it:bytes after it".
    masks: tuple[str, ...] = ()
    #: The content of a text file that is temporary, or holds values that its run made.
    text: str | None = None
    #: Another machine may lack it.
    optional: bool = False
    #: It is a script that the command runs as a program.
    script: bool = False
    #: It has just been read: `content` is set, and so is `portable`, which is that without machine paths.
    is_read: bool = field(default=False, metadata=NOT_STORED)
    content: bytes = field(default=b"", repr=False, metadata=NOT_STORED)
    portable: bytes = field(default=b"", repr=False, metadata=NOT_STORED)
    #: It lies where nothing can be left over from an earlier run.
    is_new: bool = field(default=False, metadata=NOT_STORED)


@dataclass(frozen=True)
class ListedFolder:
    """A scratch folder whose entries a command listed. Their names may be random, so they are counted."""

    path: str
    entries: int = 0


@dataclass(frozen=True)
class ProcessRequest(Request):
    """A command."""

    argv: tuple[str, ...]
    #: Its working folder, relative to the project root. None is the root itself.
    cwd: str | None = None
    #: stderr went into stdout.
    merged: bool = False
    #: The size of its terminal, as in "80x24", if it had one.
    terminal: str | None = None
    #: The caller chose that size.
    sized: bool = False
    #: The caller turned the terminal's echo off.
    echo_off: bool = False
    #: The way to its folder from where the run started. None if only its argv and input were stored.
    chdir: str | None = None
    #: The path of its program, unless that is an installed one.
    program: str | None = None
    #: `NAME=VALUE` for each variable that the caller set, and `NAME` for each that it removed.
    env: tuple[str, ...] = ()
    #: The caller passed few or none of its own variables on.
    env_only: bool = False
    #: What else the caller asked of `Popen`, as in "umask=077". None if that is not known.
    options: str | None = None
    #: Four hex digits for each of the impersonal variables that it inherited.
    env_digest: str | None = None
    files: tuple[NamedFile, ...] = ()
    #: The test's own files that it read without naming them, and the scratch folders that it listed.
    found: tuple[NamedFile, ...] = ()
    listed: tuple[ListedFolder, ...] = ()
    #: A person typed it, for `capture run`.
    by_hand: bool = False
    #: All its variables, and all that the machine supplied.
    environment: Variables = field(default_factory=Variables, compare=False, repr=False, metadata=NOT_STORED)
    inherited_environment: Variables = field(
        default_factory=Variables, compare=False, repr=False, metadata=NOT_STORED
    )
    #: Those of its folder and its variables' values that are temporary paths.
    in_temporary: frozenset[str] = field(default=frozenset(), metadata=NOT_STORED)
    #: Its streams that were a terminal which the caller handed to `Popen`.
    ttys: tuple[str, ...] = ()
    #: The numbers of the further descriptors that it could write to, in the order of their channels.
    descriptors: tuple[str, ...] = ()
    #: Its stdin was its caller's own, and it read some of that or found it empty.
    inherited_stdin: bool = False
    #: Its output goes straight to its caller's own streams, so the caller sees none of it.
    inherited: bool = field(default=False, metadata=NOT_STORED)


@dataclass(frozen=True)
class ProcessOutcome(Outcome):
    """How a command ended."""

    #: Negative for a signal. None if it never started, or never ended.
    exit_code: int | None = None
    #: It could not start because of its working folder.
    at_cwd: bool = False
    #: How many bytes of a file on stdin it read, if not all.
    input_taken: int | None = None
    #: What it did to each watched path.
    watched: tuple[WatchedPath, ...] = ()
    #: What it did in the test's scratch folders.
    written: tuple[WrittenFolder, ...] = ()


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
    #: A form that repeats a key, as it was sent.
    repeating_form: bytes = field(default=b"", repr=False, metadata=NOT_STORED)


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
class FunctionRequest(Request):
    """A call of a Python function. Its arguments are the input."""

    #: Its dotted name.
    function: str
    #: The object that a method was called on: its class, and the attributes that its caller gave it, as JSON.
    receiver: str | None = None
    #: Those attributes as earlier calls had left them, or "unchanged". None if they are not compared.
    state: str | None = None
    #: Short digests of its other attributes, which only choose between recordings that fit.
    hints: str | None = None
    #: The values of those, as JSON, for a recording that took one of them to be stable.
    unsure: str | None = field(default=None, metadata=NOT_STORED)


@dataclass(frozen=True)
class FunctionOutcome(Outcome):
    """How a function ended. Its value or its exception is the output."""

    #: The class of its exception, as "module:name".
    raised: str | None = None
    cancelled: bool = False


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


# Defaults let users write a bare `Interaction`. They exist at run time only from Python 3.13 on.
if TYPE_CHECKING:
    from typing import Any

    import typing_extensions  # pyright: ignore[reportMissingModuleSource]

    RequestT_co = typing_extensions.TypeVar("RequestT_co", bound=Request, covariant=True, default=Request)
    OutcomeT_co = typing_extensions.TypeVar("OutcomeT_co", bound=Outcome, covariant=True, default=Outcome)
    RequestT = typing_extensions.TypeVar("RequestT", bound=Request, default=Any)
    OutcomeT = typing_extensions.TypeVar("OutcomeT", bound=Outcome, default=Any)
else:
    RequestT_co, OutcomeT_co = TypeVar("RequestT_co", covariant=True), TypeVar("OutcomeT_co", covariant=True)
    RequestT, OutcomeT = TypeVar("RequestT"), TypeVar("OutcomeT")
