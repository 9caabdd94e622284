"""The rules for WebSocket connections: a handshake, and messages in both directions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from .. import secrets
from .._base.text import to_text
from ..model import HttpOutcome, HttpRequest, Source, WebSocketInteraction, WebSocketRequest
from ..protocols import containers, framing, json_diff
from ..protocols.http import matching
from ..protocols.http.response import FAILURES
from ..protocols.json_diff import Difference
from ..protocols.websocket import Message, messages
from ..settings.ignore import Ignore
from . import http_details
from .http import HTTP, describe
from .kind import Kind


def _as_http(request: WebSocketRequest) -> HttpRequest:
    return HttpRequest("GET", re.sub("^ws", "http", request.url), origins=request.origins)


class WebSocket(Kind[WebSocketRequest, HttpOutcome]):
    """Connections, matched on their URL, their chosen headers and each message that the client sends."""

    name = "websocket"
    streams = ("sent", "received", "body")
    input = "sent"
    output_marks = ("head",)
    is_local = False
    request_type = WebSocketRequest
    outcome_type = HttpOutcome

    def check(self, request: WebSocketRequest, outcome: HttpOutcome) -> None:
        """Check the handshake as an HTTP exchange."""
        HTTP.check(_as_http(request), replace(outcome, closed_early=True))  # it may never have been answered

    def subject(self, request: WebSocketRequest) -> str:
        """Return the host, with its port unless that is the default."""
        return HTTP.subject(_as_http(request))

    def aliases(self, request: WebSocketRequest) -> Sequence[str]:
        """Return the host with and without its port and scheme."""
        return HTTP.aliases(_as_http(request))

    def key(self, request: WebSocketRequest, ignore: Ignore) -> tuple[str, ...]:
        """Return the key of the HTTP request that opens the connection."""
        return HTTP.key(_as_http(request), ignore)

    def key_without_secrets(self, recorded: WebSocketRequest, ignore: Ignore) -> tuple[str, ...] | None:
        """Return the key without the query values that came from variables."""
        return HTTP.key_without_secrets(_as_http(recorded), ignore)

    def details(
        self, recorded: WebSocketInteraction, request: WebSocketRequest, ignore: Ignore
    ) -> Iterable[Difference]:
        """Return the differences between two handshakes, as for any HTTP request."""
        if not recorded.request.chosen_by:
            return ()
        return http_details.differences(recorded.request, request, "GET", ignore)

    def details_hint(self, labels: Sequence[str]) -> str | None:
        """Suggest ignoring the headers or cookies in which a handshake differs."""
        return HTTP.details_hint(labels)

    def input_key(self, request: WebSocketRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise the sent messages, so that those in JSON match by value."""

        def key(line: bytes) -> bytes:
            kind, content = Message.of(line)
            is_json = kind == "text" and content.lstrip().startswith((b"{", b"["))
            return matching.body_key(content, ignore) if is_json else ignore.data(containers.by_content(line))

        return b"\n".join(map(key, data.split(b"\n")))

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """Whether two keys name the same server, or the same path on different servers."""
        return HTTP.related(recorded, asked)

    def option_hint(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """Suggest an option for a connection to another port or host than was recorded."""
        return HTTP.option_hint(recorded, asked)

    def source(self, interaction: WebSocketInteraction) -> Source:
        """Return the source with its server filled in."""
        server = self.subject(interaction.request)
        return replace(interaction.source, name=server, server=server)

    def secrets(self, interaction: WebSocketInteraction) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """Yield the credentials in the fields of each message that was sent."""
        for line in re.finditer(rb"[^\n]+", interaction.sent):
            yield from (("sent", span.moved(line.start())) for span in secrets.in_fields(line[0], sent=True))

    def failed(self, interaction: WebSocketInteraction) -> bool:
        """Whether the connection was never opened, or was dropped."""
        return interaction.outcome.error is not None or interaction.status != 101

    def credentials(
        self, recorded: WebSocketRequest, request: WebSocketRequest
    ) -> Iterable[tuple[bytes, bytes]]:
        """Pair the secrets in headers and cookies."""
        return http_details.credentials(recorded.headers or "", request.headers or "", "GET")

    def title(self, request: WebSocketRequest) -> str:
        """Return the URL."""
        return request.url

    def result(self, interaction: WebSocketInteraction) -> str:
        """Describe how the connection ended."""
        outcome, last = interaction.outcome, messages(interaction.stream("received"))[-1:]
        if outcome.error or interaction.status != 101:
            return FAILURES.get(outcome.error or "") or describe(outcome) or "never answered"
        if last and last[0].type == "close":
            return f"closed with {to_text(last[0].data).strip()}"
        return "still open when the recording ended" if outcome.unfinished else "left by the client"

    def differences(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> Iterator[Difference]:
        """Yield the URL parts and query parameters in which two keys differ."""
        return HTTP.differences(recorded, asked)

    def input_differences(self, recorded: str, asked: str) -> Iterator[Difference]:
        """Yield the differences up to the first changed message that holds no secret's placeholder."""
        old, new = (text.split("\n")[:-1] for text in (recorded, asked))
        for number, (before, after) in enumerate(zip_longest(old, new), 1):
            if before != after:
                values = [framing.json_value(text or "") for text in (before, after)]
                place = f"message {number}"
                yield from ([(place, before, after)] if None in values else json_diff.changes(place, *values))
                if None in (before, after) or "<secret:" not in (before or ""):
                    return

    def surprises(self, interaction: WebSocketInteraction) -> Iterator[str]:
        """Warn of a connection that failed."""
        if self.failed(interaction):
            yield f"the connection failed ({self.result(interaction)})"


WEBSOCKET = WebSocket()
