"""A message that arrived: a webhook's request, a line of a stream, or a value from `capture.tap`."""

import re
from collections.abc import Iterator

from .. import secrets
from ..errors import Malformed
from ..model import InboundInteraction, InboundRequest, Outcome
from ..protocols.http.headers import HEADER_BLOCK
from ..protocols.json_diff import Difference
from ..settings.ignore import Ignore
from .kind import Kind

# JSON inside a form's value, as Slack sends it.
_IN_A_FORM = re.compile(rb"%22(\w{0,40}(?:token|secret|password))%22%3[aA]\+?%22((?:(?!%22)[^&\s]){8,4096}+)")


class Inbound(Kind[InboundRequest, Outcome]):
    """Messages are delivered to the code, and never asked for, so nothing here is matched."""

    name = "inbound"
    streams = ("body",)
    input = "body"
    is_local = has_paths = is_requested = False
    request_type = InboundRequest
    outcome_type = Outcome

    def check(self, request: InboundRequest, outcome: Outcome) -> None:
        """A request's head is written to a wire again."""
        words = (
            "POST" if request.method is None else request.method,
            "/" if request.path is None else request.path,
        )
        if not HEADER_BLOCK.fullmatch(request.headers or "") or any(len(each.split()) != 1 for each in words):
            raise Malformed("has a `method`, `path` or `headers` that no request can have")

    def subject(self, request: InboundRequest) -> str:
        """The way by which it came."""
        if request.method:
            return f"{request.method} {(request.path or '/').partition('?')[0]}"
        return request.by or "lines"

    def key(self, request: InboundRequest, ignore: Ignore) -> tuple[str, ...]:
        """The way by which it came."""
        return (self.subject(request),)

    def secrets(self, interaction: InboundInteraction) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """The credentials in its fields."""
        yield from (("body", found) for found in secrets.in_fields(interaction.body, sent=True))
        for field in _IN_A_FORM.finditer(interaction.body):
            yield "body", secrets.SecretSpan(*field.span(2), field[1].decode())

    def failed(self, interaction: InboundInteraction) -> bool:
        """A message has no outcome."""
        return False

    def title(self, request: InboundRequest) -> str:
        """Its request line, or the way by which it came."""
        return f"inbound {self.subject(request)}"

    def result(self, interaction: InboundInteraction) -> str:
        """That it came."""
        return "received"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Nothing is ever compared."""
        return iter(())

    def surprises(self, interaction: InboundInteraction) -> Iterator[str]:
        """A body that is not what it says."""
        if "json" in (interaction.headers.get("content-type") or "") and isinstance(
            interaction.message, str | bytes
        ):
            yield "the body is no JSON object, though its Content-Type says JSON"


INBOUND = Inbound()
