"""What a test run saw of one typed double: where it was made, what it was asked, and what it gave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...cassettes.model.interaction import Interaction

#: The name of a field that stands for any others: keys that are not text, or that were left out.
ANY_FIELD = "*"
#: The name of the field that holds what `str` makes of a real object.
AS_TEXT = "__str__()"
ValueType = Literal["none", "bool", "number", "text", "bytes", "list", "dict", "object", "raised", "unknown"]


class Place(NamedTuple):
    """A line of a file, whose path is relative to the project root."""

    path: str
    line: int


@dataclass(frozen=True)
class Value:
    """A Python value as plain data. An "unknown" one, such as a mock with nothing set, claims nothing."""

    type: ValueType
    #: A scalar as text, or the class name of an object or an exception.
    text: str = ""
    #: The items of a list, tuple, set or iterator.
    items: tuple["Value", ...] = ()
    #: The entries of a dict, or the attributes of an object. A method's result is named "method()".
    fields: tuple[tuple[str, "Value"], ...] = ()


@dataclass(frozen=True)
class Observation:
    """One answer that a double gave."""

    #: The frames in the project's files when the answer was supplied, innermost first.
    made_at: tuple[Place, ...]
    #: What it stands in for, such as "subprocess.run", "responses" or "app.git.current_branch".
    replaces: str
    #: The real calls behind it, with their input. Without `returned` there is one, with the typed answer.
    calls: tuple[Interaction, ...] = ()
    #: What a double of a wrapper or an SDK method gave.
    returned: Value | None = None
    #: What the real wrapper or method gives on recordings of `calls`, if cassettes hold them all.
    real: Value | None = None
    #: Why its real calls could not be worked out.
    obstacle: str | None = None
    #: The pytest id of the test that it answered.
    test: str = ""
    #: It gave this answer to this call more than once in that test.
    is_repeated: bool = False
    #: "str" or "bytes", if it gave stdout as that, and the caller had asked `subprocess` for the other.
    wrong_type: str = ""
    #: The keys of its answer that the calling SDK declares optional.
    optional_keys: tuple[str, ...] = ()


#: Takes each observation of a run.
Note = Callable[[Observation], None]
#: Returns the recording of a call from any sealed cassette of the project, if there is one.
FindRecording = Callable[[Interaction], Interaction | None]
