"""What a cassette holds. Everything here is frozen, and knows nothing of files."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..protocols.http.headers import Headers
from .claims import Claim

if TYPE_CHECKING:
    from ..protocols.models import ModelCall
    from .file_changes import FileChange, RowChange

#: A request, an outcome or a recipe step: text, numbers and flags under names that its kind defines.
Facts = Mapping[str, Any]
Trust = Literal["sealed", "edited", "typed", "foreign"]
#: The capture time of an interaction that has none.
UNDATED = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)


class Event(NamedTuple):
    """Bytes that crossed a channel `at` seconds into a call. No bytes means that the channel closed."""

    at: float
    channel: str
    data: bytes


@dataclass(frozen=True)
class Source:
    """The real thing that answered, and where it ran. What could not be learnt is None."""

    name: str | None = None
    version: str | None = None
    #: For a call over the network, the host that answered. `host` is then the machine that called it.
    server: str | None = None
    target: str | None = None
    host: str | None = None
    os: str | None = None
    container: str | None = None
    executable: str | None = None
    sha256: str | None = None
    commit: str | None = None

    @property
    def label(self) -> str:
        """The short form that reports use: "hermes 1.4.2 on jarvis"."""
        if self.server:
            return self.server if self.name in (None, self.server) else f"{self.name} at {self.server}"
        place = self.host or self.target
        return " ".join(
            filter(None, (self.name or "an unknown source", self.version, place and f"on {place}"))
        )


class Requested:
    """The parts of a call, by name, for one that is being made and for one that is stored."""

    request: Facts
    outcome: Facts

    @property
    def files(self) -> "list[FileChange]":
        """The watched files that a command created, changed or removed."""
        from .file_changes import file_changes

        return list(file_changes(self.outcome.get("watched", [])))

    @property
    def rows(self) -> "list[RowChange]":
        """The rows that a command changed in watched SQLite files."""
        return [row for file in self.files for row in file.rows]

    @property
    def argv(self) -> list[str]:
        """A process's command line."""
        return list(self.request.get("argv", ()))

    @property
    def method(self) -> str | None:
        """An HTTP request's method."""
        return self.request.get("method")

    @property
    def url(self) -> str | None:
        """An HTTP request's URL."""
        return self.request.get("url")


@dataclass(frozen=True)
class Interaction(Requested):
    """One real call, from its request to its outcome."""

    kind: str
    request: Facts
    events: tuple[Event, ...] = field(repr=False)
    outcome: Facts
    captured_at: dt.datetime
    source: Source
    #: Where the call was made, as "path:line", and in which test.
    site: str | None = None
    test: str | None = None
    #: The placeholders that stand in the stored form, such as "secret:API_KEY" and "path:home".
    redacted: tuple[str, ...] = ()
    #: Which of its cassette's separate runs it belongs to, counted from 0.
    take: int = 0

    def stream(self, channel: str) -> bytes:
        """All the bytes of one channel."""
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
        return self.outcome.get("exit_code")

    @property
    def sent(self) -> bytes:
        """An HTTP request's body."""
        return self.stream("sent")

    @property
    def status(self) -> int | None:
        """An HTTP response's status, or None if there was no response."""
        return self.outcome.get("status")

    @property
    def headers(self) -> Headers:
        """An inbound request's headers, or a response's as they describe `body`."""
        from ..protocols.http.response import served_headers

        if self.kind == "inbound":
            return Headers.parse(self.request.get("headers", ""))
        return served_headers(self.method or "", self.outcome, len(self.body))

    @property
    def body(self) -> bytes:
        """The body of an HTTP response or an inbound message, decompressed."""
        return self.stream("body")

    @property
    def path(self) -> str:
        """An inbound request's path, with its query."""
        return self.request.get("path", "")

    @property
    def message(self) -> Any:
        """An inbound message as its receiver would read it: JSON's value, a form's fields, text or bytes."""
        from ..kinds.inbound import parsed

        return parsed(self)

    @cached_property
    def model(self) -> "ModelCall | None":
        """The conversation and the answer, if this is a call to a model."""
        from ..protocols.models import recognise

        return recognise(self)


@dataclass(frozen=True)
class Cassette:
    """The interactions of one file, and how to capture them again."""

    name: str
    path: Path
    interactions: tuple[Interaction, ...]
    #: The time of the oldest interaction. Only a cassette that fieldtape did not capture can lack one.
    captured_at: dt.datetime | None
    recipe: tuple[Facts, ...]
    trust: Trust
    seal: str | None = None
    note: str | None = None
    #: In seconds. It overrides the project's `max_age`.
    max_age: float | None = None
    #: What a typed cassette says of its origin.
    claim: Claim | None = None
    #: Its recipe has real effects, such as a refund, and is not to be run again unasked.
    do_not_repeat: bool = False
    signatures: tuple[str, ...] = ()
    #: What a signature signs: the seal that its content has, or would have.
    digest: str = ""
    #: Its file is just as fieldtape wrote it, with no comment added.
    as_written: bool = False
    #: The tool whose file it is.
    format: str = "fieldtape"
    #: "captured"; or "imported" or "rewritten" (by a vcrpy hook), which fieldtape cannot vouch for.
    origin: str = "captured"
    #: Where its date comes from, as the audit names that.
    date_source: str | None = "capture"
    #: How many separate runs it holds.
    takes: int = 1
    #: The faults that were in place while it was recorded. The calls that they struck are not in it.
    faults: tuple[str, ...] = ()

    def take(self, number: int) -> "Cassette":
        """The cassette with the interactions of one take alone."""
        if self.takes == 1:
            return self
        return replace(self, interactions=tuple(each for each in self.interactions if each.take == number))

    @property
    def is_verified(self) -> bool:
        """Whether it holds what fieldtape itself saw the real thing do."""
        return self.trust == "sealed" and self.origin == "captured"

    @property
    def replaces(self) -> str:
        """The real things that this cassette stands in for."""
        if self.claim and self.claim.source:
            return self.claim.source
        labels = list(dict.fromkeys(interaction.source.label for interaction in self.interactions))
        more = f" and {len(labels) - 3} more" if len(labels) > 3 else ""
        return ", ".join(labels[:3]) + more or "no calls"
