"""A WebSocket: a dialog in which each message is one line of a stream.

A text that fits on a line stands as it is. Any other message starts with `\\text `, `\\binary ` or
`\\close `, and has `%` and line feeds escaped.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from .. import secrets
from .._base.text import to_text
from ..errors import Malformed
from ..format import nodes
from ..model import Facts, Interaction, Source
from ..protocols import framing, json_diff
from ..protocols.http import matching
from ..protocols.http.response import FAILURES
from ..settings.ignore import Ignore
from .http import HTTP
from .kind import Difference, Kind

_MARKED = re.compile(rb"(?s)\\(text|binary|close) (.*)")


class Message(NamedTuple):
    """A whole message.

    Its type is "text", "binary" or "close", whose data is the code, a space and the reason.
    """

    type: str
    data: bytes

    @staticmethod
    def of(line: bytes) -> "Message":
        """The message on a line."""
        if not (marked := _MARKED.fullmatch(line)):
            return Message("text", line)
        return Message(marked[1].decode(), marked[2].replace(b"%0A", b"\n").replace(b"%25", b"%"))

    @property
    def line(self) -> bytes:
        """The message as it is stored."""
        if self.type == "text" and b"\n" not in self.data and not self.data.startswith(b"\\"):
            return self.data + b"\n"
        return b"\\%s %s\n" % (self.type.encode(), self.data.replace(b"%", b"%25").replace(b"\n", b"%0A"))


def messages(stream: bytes) -> list[Message]:
    """The messages of one direction."""
    return [Message.of(line) for line in stream.split(b"\n")[:-1]]


def _as_http(request: Facts) -> Facts:
    return {"method": "GET", "url": re.sub("^ws", "http", request["url"])}


class WebSocket(Kind):
    """Connections, matched on their URL and on each message that the client sends."""

    name = "websocket"
    streams = ("sent", "received", "body")
    input = "sent"
    told = ("head",)
    runs_here = False
    request_fields = {"url": nodes.read_text, "headers": nodes.read_headers, "streamed": nodes.read_flag}
    outcome_fields = {**HTTP.outcome_fields, "unfinished": nodes.read_flag}

    def check(self, request: Facts, outcome: Facts) -> None:
        """Its handshake is an HTTP exchange."""
        if not request.get("url"):
            raise Malformed("has no `url`")
        HTTP.check(_as_http(request), {"closed_early": True, **outcome})

    def subject(self, request: Facts) -> str:
        """The host, with its port unless that is the default."""
        return HTTP.subject(_as_http(request))

    def aliases(self, request: Facts) -> Sequence[str]:
        """The host without its port and with it."""
        return HTTP.aliases(_as_http(request))

    def key(self, request: Facts, ignore: Ignore) -> tuple[str, ...]:
        """The URL, as for a request."""
        return HTTP.key(_as_http(request), ignore)

    def input_key(self, request: Facts, data: bytes, ignore: Ignore) -> bytes:
        """JSON messages by value, and others as they are."""

        def key(line: bytes) -> bytes:
            kind, content = Message.of(line)
            is_json = kind == "text" and content.lstrip().startswith((b"{", b"["))
            return matching.body_key(content, ignore) if is_json else ignore.data(line)

        return b"\n".join(map(key, data.split(b"\n")))

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """As for a request."""
        return HTTP.related(recorded, asked)

    def loosening(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """As for a request."""
        return HTTP.loosening(recorded, asked)

    def source(self, interaction: Interaction) -> Source:
        """The server."""
        server = self.subject(interaction.request)
        return replace(interaction.source, name=server, server=server)

    def secrets(self, interaction: Interaction) -> Iterator[tuple[str, secrets.Found]]:
        """The credentials in the fields of each message that was sent."""
        for line in re.finditer(rb"[^\n]+", interaction.sent):
            yield from (("sent", each.moved(line.start())) for each in secrets.in_fields(line[0], sent=True))

    def failed(self, interaction: Interaction) -> bool:
        """No connection, or one that was dropped."""
        return "error" in interaction.outcome or interaction.status != 101

    def title(self, request: Facts) -> str:
        """The URL."""
        return request["url"]

    def result(self, interaction: Interaction) -> str:
        """How it ended."""
        outcome, last = interaction.outcome, messages(interaction.stream("received"))[-1:]
        if "error" in outcome or interaction.status != 101:
            return FAILURES.get(outcome.get("error", "")) or HTTP.result(interaction) or "never answered"
        if last and last[0].type == "close":
            return f"closed with {to_text(last[0].data).strip()}"
        return "still open when the recording ended" if outcome.get("unfinished") else "left by the client"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """As for a request."""
        return HTTP.differences(recorded, asked)

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """The first message that differs."""
        old, new = (text.split("\n")[:-1] for text in (recorded, asked))
        for number in range(max(len(old), len(new))):
            before, after = (each[number] if number < len(each) else None for each in (old, new))
            if before != after:
                values = [framing.json_value(each or "") for each in (before, after)]
                place = f"message {number + 1}"
                yield from ([(place, before, after)] if None in values else json_diff.changes(place, *values))
                if None in (before, after) or "<secret:" not in (before or ""):
                    return

    def surprises(self, interaction: Interaction) -> Iterator[str]:
        """A failure."""
        if self.failed(interaction):
            yield f"the connection failed ({self.result(interaction)})"


WEBSOCKET = WebSocket()
