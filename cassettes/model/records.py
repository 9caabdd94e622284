"""What the requests and outcomes of all kinds of call share. Each kind's own are in the files beside this.

A field is stored under its own name, and left out when it is None, false or empty. The format reads and
writes any record by the types of its fields (`format/records.py`), so a new key is one new field.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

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
