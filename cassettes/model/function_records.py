"""The request and the outcome of a call of a Python function."""

from dataclasses import dataclass, field

from .process_records import NamedFile
from .records import NOT_STORED, Outcome, Request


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
    #: The temporary files that its arguments name. The `path` of each is its place in the arguments.
    files: tuple[NamedFile, ...] = ()
    #: The values of the attributes in `hints`, as JSON, for a recording that took one of them to be stable.
    unsure: str | None = field(default=None, metadata=NOT_STORED)


@dataclass(frozen=True)
class FunctionOutcome(Outcome):
    """How a function ended. Its value or its exception is the output."""

    #: The class of its exception, as "module:name".
    raised: str | None = None
    cancelled: bool = False
