"""The options that every tape takes.

An option is declared once, as a key of a `TypedDict`. That gives `capture.record`, `replay.use` and the
marker their keyword arguments, and names the reader that checks its value. An option that is named like a
setting needs no reader: it changes that setting for the tape.
"""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict, TypeVar, cast

from ...cassettes._base.text import suggestion
from ...cassettes.settings import values
from .context.tools import read_functions


def _read_pace(value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value < 1e6:
        raise ValueError(f"expected a number, 1.0 for real time, found {value!r}")
    return value


def _read_note(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected text, found {value!r}")
    return value


class TapeOptions(TypedDict, total=False):
    """The keyword arguments that `capture.record`, `replay.use` and the marker share."""

    #: Programs and hosts that stay live, and are not recorded.
    passthrough: Sequence[str]
    #: Parts of a request that matching skips: names, JSON paths and patterns.
    ignore: Sequence[str | re.Pattern[str]]
    #: Where connections that are not HTTP may go on replay, in place of loopback and Unix sockets.
    allow_hosts: Sequence[str] | None
    #: Python functions to record and serve, by their dotted names or as they are. A framework's tool will do.
    functions: Annotated[Sequence[object], read_functions]
    #: End a loop after this many calls.
    max_calls: int | None
    #: Files and folders whose changes are recorded, and applied on replay.
    watch: Annotated[Sequence[str | os.PathLike[str]], values.texts]
    #: Commands of a passthrough child to record and serve.
    commands: Annotated[Sequence[str], values.texts]
    #: The variables that give a passthrough child its base URLs, each with the real URL.
    upstream: Annotated[Mapping[str, str] | None, values.table]
    #: Send a passthrough child's HTTP through a forward proxy.
    proxy: Annotated[bool, values.flag]
    #: More variables and patterns to redact.
    secrets: Sequence[str]
    #: Names, JSON paths and patterns that redaction leaves alone.
    not_secret: Sequence[str]
    #: A note to store in the cassette, when it is recorded.
    note: Annotated[str | None, _read_note]
    #: Let the last of equal recordings answer again.
    repeat: bool
    #: What recordings that were never played lead to.
    unused: Literal["warn", "fail", "ignore"] | None
    #: The date that code sees on replay. By default it is "recorded", unless the cassette says otherwise.
    clock: Literal["recorded", "real"] | None
    #: 0 plays at once, and 1.0 in real time.
    pace: Annotated[float, _read_pace]


class RecordOptions(TapeOptions, total=False):
    """The keyword arguments of `capture.record`."""


OptionsT = TypeVar("OptionsT", bound=TapeOptions)


def checked(cls: type[OptionsT], given: Mapping[str, Any]) -> OptionsT:
    """Check the values of some options, and drop those that are None. Raises `FieldtapeError`."""
    readers = values.readers_of(cls)
    options = {name: value for name, value in given.items() if value is not None}
    for name in options.keys() & readers.keys():
        options[name] = values.read_option(name, options[name], readers[name])
    return cast(OptionsT, options)


def refuse_unknown(
    cls: type, given: Mapping[str, Any], receiver: str, error: type[Exception] = TypeError
) -> None:
    """Raise an error for an option that `cls` does not declare. `receiver` names the function or marker."""
    known = cls.__annotations__
    unknown = [name for name in given if name not in known]
    if unknown:
        hint = suggestion(unknown[0], known) or f" The options are: {', '.join(known)}."
        raise error(f"{receiver} has no option {unknown[0]!r}.{hint}")
