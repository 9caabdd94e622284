"""The rules for calls of Python functions, whose arguments and results are stored as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from .. import secrets
from ..model import FunctionInteraction, FunctionOutcome, FunctionRequest, NamedFile
from ..protocols import framing, json_diff
from ..protocols.http import matching
from ..protocols.json_diff import Difference
from ..settings.ignore import Ignore
from .kind import Kind

#: The `state` of an object that is as its caller left it.
UNCHANGED = "unchanged"
#: What a name in `receiver` starts with, if it is of an object in a tool's context and not of `self`.
IN_ARGUMENT = "argument "


def dotted(name: str) -> str:
    """Return a function's name with dots only, so that `tools:refund` is `tools.refund`."""
    return name.replace(":", ".")


@lru_cache(maxsize=256)
def _attributes(receiver: str | None) -> dict[str, str]:
    found: Any = framing.json_value((receiver or "").encode(errors="replace"))
    items = found.items() if found.__class__ is dict else ()
    return {name: json.dumps(value, ensure_ascii=False) for name, value in items}


def _state(request: FunctionRequest) -> dict[str, str]:
    return _attributes(request.receiver if request.state == UNCHANGED else request.state)


def _file_contents(recorded: FunctionRequest, asked: FunctionRequest, ignore: Ignore) -> Iterator[Difference]:
    """Yield the files that both calls found. One that a recorded command made may be absent now."""
    present = {file.path: file for file in asked.files}
    for old in recorded.files:
        if new := present.get(old.path):
            yield f"file of argument {old.path}", _content(old, ignore), _content(new, ignore)


def _content(file: NamedFile, ignore: Ignore) -> str:
    return "".join(file.digest) if file.text is None else ignore.cut(file.text)


class Function(Kind[FunctionRequest, FunctionOutcome]):
    """Calls, matched on the function's name and its arguments by name."""

    name = "function"
    streams = ("arguments", "result", "changes", "written")
    input = "arguments"
    request_type = FunctionRequest
    outcome_type = FunctionOutcome

    def subject(self, request: FunctionRequest) -> str:
        """Return the function's dotted name."""
        return dotted(request.function)

    def aliases(self, request: FunctionRequest) -> Sequence[str]:
        """Return the name with dots only, and with a colon in the place of each."""
        name = dotted(request.function)
        return name, *(f"{name[:at]}:{name[at + 1 :]}" for at, letter in enumerate(name) if letter == ".")

    def key(self, request: FunctionRequest, ignore: Ignore) -> tuple[str, ...]:
        """Return a key that holds only the function's dotted name."""
        return (dotted(request.function),)

    def input_key(self, request: FunctionRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise the arguments, so that they match by value."""
        return matching.body_key(data, ignore)

    def details(
        self, recorded: FunctionInteraction, request: FunctionRequest, ignore: Ignore
    ) -> Iterator[Difference]:
        """Yield the named files' content, and the attributes of the object that a method was called on."""
        yield from _file_contents(recorded.request, request, ignore)
        if request.receiver is None or recorded.request.receiver is None:
            return
        views = [("", _attributes(recorded.request.receiver), _attributes(request.receiver))]
        if (
            recorded.request.state
            and request.state
            and {recorded.request.state, request.state} != {UNCHANGED}
        ):
            views.append((" by now", _state(recorded.request), _state(request)))
        for when, old, new in views:
            for name, value in old.items():
                place = name if name.startswith(IN_ARGUMENT) else f"self.{name}"
                steps = place.removeprefix(IN_ARGUMENT).split(".")
                if not any(step in ignore.names or step.lstrip("_") in ignore.names for step in steps):
                    asked = new.get(name) or _attributes(request.unsure).get(name)
                    yield place + when, ignore.cut(value), asked and ignore.cut(asked)

    def hints(self, request: FunctionRequest, given: bytes) -> Iterable[str]:
        """Return the digests of the attributes that may differ from run to run."""
        return (request.hints or "").split()

    def secrets(self, interaction: FunctionInteraction) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """Yield the arguments and the fields of the result that are named as credentials."""
        for channel in self.streams:
            found = secrets.in_fields(interaction.stream(channel), sent=channel == self.input)
            yield from ((channel, span) for span in found)

    def failed(self, interaction: FunctionInteraction) -> bool:
        """Whether the function raised an exception."""
        return bool(interaction.outcome.raised)

    def title(self, request: FunctionRequest) -> str:
        """Return the function's dotted name, written as a call."""
        return f"{request.function}()"

    def result(self, interaction: FunctionInteraction) -> str:
        """Say whether the function returned, raised or was cancelled."""
        if raised := interaction.outcome.raised:
            return f"raised {raised.replace(':', '.').removeprefix('builtins.')}"
        return "was cancelled" if interaction.outcome.cancelled else "returned"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Yield nothing, because only calls of the same function are compared."""
        return iter(())

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Yield a difference for each argument that changed."""
        for place, old, new in json_diff.changes("", *map(framing.json_value, (recorded, asked))):
            yield f"argument {place.removeprefix('.')}", old, new

    def surprises(self, interaction: FunctionInteraction) -> Iterator[str]:
        """Yield nothing, because a return value is not parsed."""
        return iter(())


FUNCTION = Function()
