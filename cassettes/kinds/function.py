"""The rules for calls of Python functions, whose arguments and results are stored as JSON."""

from collections.abc import Iterator

from .. import secrets
from ..model import FunctionInteraction, FunctionOutcome, FunctionRequest
from ..protocols import framing, json_diff
from ..protocols.http import matching
from ..protocols.json_diff import Difference
from ..settings.ignore import Ignore
from .kind import Kind


class Function(Kind[FunctionRequest, FunctionOutcome]):
    """Calls, matched on the function's name and its arguments by name."""

    name = "function"
    streams = ("arguments", "result")
    input = "arguments"
    request_type = FunctionRequest
    outcome_type = FunctionOutcome

    def subject(self, request: FunctionRequest) -> str:
        """Return the function's dotted name."""
        return request.function

    def key(self, request: FunctionRequest, ignore: Ignore) -> tuple[str, ...]:
        """Return a key that holds only the function's dotted name."""
        return (request.function,)

    def input_key(self, request: FunctionRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise the arguments, so that they match by value."""
        return matching.body_key(data, ignore)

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
