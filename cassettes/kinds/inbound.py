"""A message that arrived: a webhook's request, a line of a stream, or a value from `capture.tap`."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

from .. import secrets
from .._base.text import to_text
from ..errors import Malformed
from ..format import nodes
from ..model import Facts, Interaction
from ..protocols import framing
from ..settings.ignore import Ignore
from .http import HEADER_BLOCK
from .kind import Difference, Kind

# JSON inside a form's value, as Slack sends it.
_IN_A_FORM = re.compile(rb"%22(\w{0,40}(?:token|secret|password))%22%3[aA]\+?%22((?:(?!%22)[^&\s]){8,4096}+)")


def parsed(message: Interaction) -> Any:
    """A message as its receiver would read it: JSON's value, a form's fields, text, or bytes."""
    body, form = message.body, message.request.get("form")
    if form not in ("text", "bytes"):
        if (value := framing.json_value(body)) is not None or body.strip() == b"null":
            return value
        if "x-www-form-urlencoded" in (message.headers.get("content-type") or "").lower():
            return dict(parse_qsl(to_text(body), keep_blank_values=True))
    try:
        return body if form == "bytes" else body.decode()
    except UnicodeDecodeError:
        return body


class Inbound(Kind):
    """Messages are delivered to the code, and never asked for, so nothing here is matched."""

    name = "inbound"
    streams = ("body",)
    input = "body"
    runs_here = has_paths = is_asked_for = False
    request_fields = {
        **dict.fromkeys(("method", "path", "form", "by"), nodes.read_text),
        "headers": nodes.read_headers,
    }
    outcome_fields = {}

    def check(self, request: Facts, outcome: Facts) -> None:
        """A request's head is written to a wire again."""
        words = request.get("method", "POST"), request.get("path", "/")
        if not HEADER_BLOCK.fullmatch(request.get("headers", "")) or any(
            len(each.split()) != 1 for each in words
        ):
            raise Malformed("has a `method`, `path` or `headers` that no request can have")

    def subject(self, request: Facts) -> str:
        """The way by which it came."""
        if "method" in request:
            return f"{request['method']} {request.get('path', '/').partition('?')[0]}"
        return request.get("by", "lines")

    def key(self, request: Facts, ignore: Ignore) -> tuple[str, ...]:
        """The way by which it came."""
        return (self.subject(request),)

    def secrets(self, interaction: Interaction) -> Iterator[tuple[str, secrets.Found]]:
        """The credentials in its fields."""
        yield from (("body", found) for found in secrets.in_fields(interaction.body, sent=True))
        for field in _IN_A_FORM.finditer(interaction.body):
            yield "body", secrets.Found(*field.span(2), field[1].decode())

    def failed(self, interaction: Interaction) -> bool:
        """A message has no outcome."""
        return False

    def title(self, request: Facts) -> str:
        """Its request line, or the way by which it came."""
        return f"inbound {self.subject(request)}"

    def result(self, interaction: Interaction) -> str:
        """That it came."""
        return "received"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Nothing is ever compared."""
        return iter(())

    def surprises(self, interaction: Interaction) -> Iterator[str]:
        """A body that is not what it says."""
        if "json" in (interaction.headers.get("content-type") or "") and isinstance(
            parsed(interaction), str | bytes
        ):
            yield "the body is no JSON object, though its Content-Type says JSON"


INBOUND = Inbound()
