"""The rules for inbound messages: a webhook's request, a line of a stream, or a value from `capture.tap`."""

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
_SECRET_IN_FORM = re.compile(
    rb"%22(\w{0,40}(?:token|secret|password))%22%3[aA]\+?%22((?:(?!%22)[^&\s]){8,4096}+)"
)


class Inbound(Kind[InboundRequest, Outcome]):
    """Messages are delivered to the code, and never asked for, so nothing here is matched."""

    name = "inbound"
    streams = ("body",)
    input = "body"
    is_local = has_paths = is_requested = False
    request_type = InboundRequest
    outcome_type = Outcome

    def check(self, request: InboundRequest, outcome: Outcome) -> None:
        """Require a method, a path and headers that are safe to write to a socket."""
        are_words = all(len(part.split()) == 1 for part in (request.method, request.path) if part is not None)
        if not are_words or not HEADER_BLOCK.fullmatch(request.headers or ""):
            raise Malformed("has a `method`, `path` or `headers` that no request can have")

    def subject(self, request: InboundRequest) -> str:
        """Return how the message arrived: its method and path, "lines" or "tap"."""
        if request.method:
            return f"{request.method} {(request.path or '/').partition('?')[0]}"
        return request.by or "lines"

    def key(self, request: InboundRequest, ignore: Ignore) -> tuple[str, ...]:
        """Return a key that holds only how the message arrived."""
        return (self.subject(request),)

    def secrets(self, interaction: InboundInteraction) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """Yield the credentials in the fields of the message."""
        yield from (("body", found) for found in secrets.in_fields(interaction.body, sent=True))
        for field in _SECRET_IN_FORM.finditer(interaction.body):
            yield "body", secrets.SecretSpan(*field.span(2), field[1].decode())

    def failed(self, interaction: InboundInteraction) -> bool:
        """Return False, because a message has no outcome."""
        return False

    def title(self, request: InboundRequest) -> str:
        """Describe the message by how it arrived."""
        return f"inbound {self.subject(request)}"

    def result(self, interaction: InboundInteraction) -> str:
        """Return "received", which is the only result that a message can have."""
        return "received"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Yield nothing, because messages are never matched."""
        return iter(())

    def surprises(self, interaction: InboundInteraction) -> Iterator[str]:
        """Warn of a body that is not JSON although its Content-Type says so."""
        says_json = "json" in (interaction.headers.get("content-type") or "")
        if says_json and isinstance(interaction.message, str | bytes):
            yield "the body is no JSON object, though its Content-Type says JSON"


INBOUND = Inbound()
