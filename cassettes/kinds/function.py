"""A plain function: its name, its bound arguments, and what it returned or raised, all as JSON."""

from collections.abc import Iterator

from .. import secrets
from ..errors import Malformed
from ..format import nodes
from ..model import Facts, Interaction
from ..protocols import framing, json_diff
from ..protocols.http import matching
from ..settings.ignore import Ignore
from .kind import Difference, Kind


class Function(Kind):
    """Calls, matched on the function's name and its arguments by name."""

    name = "function"
    streams = ("arguments", "result")
    input = "arguments"
    request_fields = {"function": nodes.read_text, "temporary": nodes.read_words}
    outcome_fields = {"raised": nodes.read_text, "cancelled": nodes.read_flag}

    def check(self, request: Facts, outcome: Facts) -> None:
        """A call needs a name."""
        if not request.get("function"):
            raise Malformed("has no `function`")

    def subject(self, request: Facts) -> str:
        """The function's whole name."""
        return request["function"]

    def key(self, request: Facts, ignore: Ignore) -> tuple[str, ...]:
        """The function's whole name."""
        return (request["function"],)

    def input_key(self, request: Facts, data: bytes, ignore: Ignore) -> bytes:
        """The arguments by value."""
        return matching.body_key(data, ignore)

    def secrets(self, interaction: Interaction) -> Iterator[tuple[str, secrets.Found]]:
        """The arguments and the fields of the result that are named as credentials."""
        for channel in self.streams:
            found = secrets.in_fields(interaction.stream(channel), sent=channel == self.input)
            yield from ((channel, each) for each in found)

    def failed(self, interaction: Interaction) -> bool:
        """It raised."""
        return bool(interaction.outcome.get("raised"))

    def title(self, request: Facts) -> str:
        """The function's whole name."""
        return f"{request['function']}()"

    def result(self, interaction: Interaction) -> str:
        """Whether it returned."""
        if raised := interaction.outcome.get("raised"):
            return f"raised {raised.replace(':', '.').removeprefix('builtins.')}"
        return "was cancelled" if interaction.outcome.get("cancelled") else "returned"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Only calls of one function are compared."""
        return iter(())

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Argument by argument."""
        for place, old, new in json_diff.changes("", *map(framing.json_value, (recorded, asked))):
            yield f"argument {place.removeprefix('.')}", old, new

    def surprises(self, interaction: Interaction) -> Iterator[str]:
        """A value needs no parser."""
        return iter(())


FUNCTION = Function()
