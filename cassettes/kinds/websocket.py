"""The rules for WebSocket connections: a handshake, and messages in both directions."""

from collections.abc import Iterator
from dataclasses import replace

from .._base.text import to_text
from ..model import HttpOutcome, WebSocketInteraction, WebSocketRequest
from ..protocols import containers
from ..protocols.http import matching
from ..protocols.http.response import FAILURES
from ..protocols.websocket import Message, messages
from ..settings.ignore import Ignore
from .http import HTTP, describe
from .over_http import OverHttp, as_http


class WebSocket(OverHttp[WebSocketRequest, HttpOutcome]):
    """Connections, matched on their URL, their chosen headers and each message that the client sends."""

    name = "websocket"
    streams = ("sent", "received", "body")
    request_type = WebSocketRequest
    outcome_type = HttpOutcome

    def check(self, request: WebSocketRequest, outcome: HttpOutcome) -> None:
        """Check the handshake as an HTTP exchange."""
        HTTP.check(as_http(request), replace(outcome, closed_early=True))  # it may never have been answered

    def input_key(self, request: WebSocketRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise the sent messages, so that those in JSON match by value."""

        def key(line: bytes) -> bytes:
            kind, content = Message.of(line)
            is_json = kind == "text" and content.lstrip().startswith((b"{", b"["))
            return matching.body_key(content, ignore) if is_json else ignore.data(containers.by_content(line))

        return b"\n".join(map(key, data.split(b"\n")))

    def failed(self, interaction: WebSocketInteraction) -> bool:
        """Whether the connection was never opened, or was dropped."""
        return interaction.outcome.error is not None or interaction.status != 101

    def result(self, interaction: WebSocketInteraction) -> str:
        """Describe how the connection ended."""
        outcome, last = interaction.outcome, messages(interaction.stream("received"))[-1:]
        if outcome.error or interaction.status != 101:
            return FAILURES.get(outcome.error or "") or describe(outcome) or "never answered"
        if last and last[0].type == "close":
            return f"closed with {to_text(last[0].data).strip()}"
        return "still open when the recording ended" if outcome.unfinished else "left by the client"

    def surprises(self, interaction: WebSocketInteraction) -> Iterator[str]:
        """Warn of a connection that failed."""
        if self.failed(interaction):
            yield f"the connection failed ({self.result(interaction)})"


WEBSOCKET = WebSocket()
