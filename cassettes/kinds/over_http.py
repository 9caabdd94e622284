"""The rules that WebSockets and gRPC share: an HTTP request opens a call, and each message is a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

from .. import secrets
from ..model import (
    GrpcRequest,
    HttpRequest,
    Interaction,
    Source,
    WebSocketRequest,
)
from ..model.records import OutcomeT
from ..protocols import framing, json_diff
from ..protocols.json_diff import Difference
from ..settings.ignore import Ignore
from . import http_details
from .http import HTTP
from .kind import Kind

OpeningT = TypeVar("OpeningT", bound=WebSocketRequest | GrpcRequest)


def as_http(request: WebSocketRequest | GrpcRequest) -> HttpRequest:
    """Return the request that opens a call."""
    return HttpRequest("GET", re.sub("^ws", "http", request.url), origins=request.origins)


class OverHttp(Kind[OpeningT, OutcomeT]):
    """Calls that are matched on their URL, their chosen headers and each message that the client sends."""

    input = "sent"
    output_marks = ("head",)
    is_local = False

    def subject(self, request: OpeningT) -> str:
        """Return the host, with its port unless that is the default."""
        return HTTP.subject(as_http(request))

    def aliases(self, request: OpeningT) -> Sequence[str]:
        """Return the host with and without its port and scheme."""
        return HTTP.aliases(as_http(request))

    def key(self, request: OpeningT, ignore: Ignore) -> tuple[str, ...]:
        """Return the key of the HTTP request that opens the connection."""
        return HTTP.key(as_http(request), ignore)

    def key_without_secrets(self, recorded: OpeningT, ignore: Ignore) -> tuple[str, ...] | None:
        """Return the key without the query values that came from variables."""
        return HTTP.key_without_secrets(as_http(recorded), ignore)

    def details(
        self, recorded: Interaction[OpeningT, OutcomeT], request: OpeningT, ignore: Ignore
    ) -> Iterable[Difference]:
        """Return the differences between two openings, as for any HTTP request."""
        if not recorded.request.chosen_by:
            return ()
        return http_details.differences(recorded.request, request, "GET", ignore)

    def details_hint(self, labels: Sequence[str]) -> str | None:
        """Suggest ignoring the headers or cookies in which an opening differs."""
        return HTTP.details_hint(labels)

    def related(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> bool:
        """Whether two keys name the same server, or the same path on different servers."""
        return HTTP.related(recorded, asked)

    def option_hint(self, recorded: tuple[str, ...], asked: tuple[str, ...]) -> str | None:
        """Suggest an option for a connection to another port or host than was recorded."""
        return HTTP.option_hint(recorded, asked)

    def source(self, interaction: Interaction[OpeningT, OutcomeT]) -> Source:
        """Return the source with its server filled in."""
        server = self.subject(interaction.request)
        return replace(interaction.source, name=server, server=server)

    def secrets(
        self, interaction: Interaction[OpeningT, OutcomeT]
    ) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """Yield the credentials in the fields of each message that was sent."""
        for line in re.finditer(rb"[^\n]+", interaction.sent):
            yield from (("sent", span.moved(line.start())) for span in secrets.in_fields(line[0], sent=True))

    def credentials(self, recorded: OpeningT, request: OpeningT) -> Iterable[tuple[bytes, bytes]]:
        """Pair the secrets in headers and cookies."""
        return http_details.credentials(recorded.headers or "", request.headers or "", "GET")

    def title(self, request: OpeningT) -> str:
        """Return the URL."""
        return request.url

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
