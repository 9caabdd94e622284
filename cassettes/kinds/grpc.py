"""The rules for gRPC calls, whose messages are stored as lines of JSON."""

import re
from collections.abc import Iterable, Iterator

from .. import secrets
from .._base.text import shorten
from ..errors import Malformed
from ..model import GrpcInteraction, GrpcOutcome, GrpcRequest
from ..protocols import framing
from ..protocols.grpc import fields
from ..protocols.http import matching
from ..protocols.json_diff import Difference
from ..settings.ignore import Ignore
from . import http_details
from .over_http import OverHttp

#: The names of the status codes, in the order of their numbers.
CODES = (
    *("OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS"),
    *("PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE"),
    *("UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED"),
)
#: Stands in the metadata for a credentials plugin. gRPC reserves the prefix, so no caller sends it.
PLUGIN_HEADER = "grpc-signed-by"


class Grpc(OverHttp[GrpcRequest, GrpcOutcome]):
    """Calls, matched on their target, their method, their metadata and the fields of each message."""

    name = "grpc"
    streams = ("sent", "received")
    request_type = GrpcRequest
    outcome_type = GrpcOutcome

    def check(self, request: GrpcRequest, outcome: GrpcOutcome) -> None:
        """Check the status code and the table of fields."""
        if outcome.code not in CODES:
            raise Malformed("has no `code` that gRPC knows")
        try:
            fields.from_rows(outcome.fields)
        except ValueError:
            raise Malformed("has a row of `fields` without a number") from None

    def input_key(self, request: GrpcRequest, data: bytes, ignore: Ignore) -> bytes:
        """Normalise the messages, so that they match by value, and maps in any order."""
        return b"\n".join(matching.body_key(_opened(line), ignore) for line in data.split(b"\n"))

    def details(
        self, recorded: GrpcInteraction, request: GrpcRequest, ignore: Ignore
    ) -> Iterable[Difference]:
        """Return the differences in metadata, apart from a credential that an older channel may hold."""
        for place, old, new in super().details(recorded, request, ignore):
            is_unknown = (old is None and recorded.request.older_channel) or (
                new is None and request.older_channel
            )
            if not (is_unknown and place in ("header authorization", f"header {PLUGIN_HEADER}")):
                yield place, old, new

    def credentials(self, recorded: GrpcRequest, request: GrpcRequest) -> Iterable[tuple[bytes, bytes]]:
        """Pair the secrets in the metadata."""
        return http_details.credentials(recorded.headers or "", request.headers or "", "GET")

    def mismatch(self, recorded: GrpcInteraction, request: GrpcRequest) -> str | None:
        """Refuse a recording that ran into its deadline to a call that has none."""
        ran_out = recorded.outcome.code == "DEADLINE_EXCEEDED" and recorded.request.has_deadline
        return (
            "It ran into its deadline, and this call has none."
            if ran_out and not request.has_deadline
            else None
        )

    def secrets(self, interaction: GrpcInteraction) -> Iterator[tuple[str, secrets.SecretSpan]]:
        """Yield the credentials in the fields of each message."""
        yield from super().secrets(interaction)
        for line in re.finditer(rb"[^\n]+", interaction.stream("received")):
            yield from (
                ("received", span.moved(line.start())) for span in secrets.in_fields(line[0], sent=False)
            )

    def failed(self, interaction: GrpcInteraction) -> bool:
        """Whether the status is an error that the caller did not bring about."""
        return interaction.outcome.code != "OK" and not interaction.outcome.cancelled

    def result(self, interaction: GrpcInteraction) -> str:
        """Give the status code, with its details."""
        outcome = interaction.outcome
        if outcome.cancelled:
            return "still open when the recording ended" if outcome.unfinished else "cancelled by the client"
        return ": ".join(filter(None, (outcome.code, shorten(outcome.message or "", 80)))) or "no status yet"

    def surprises(self, interaction: GrpcInteraction) -> Iterator[str]:
        """Warn of a call that failed."""
        if self.failed(interaction):
            yield f"the call failed ({self.result(interaction)})"


def _opened(line: bytes) -> bytes:
    """Return the text of a message that is itself JSON, as with a serialiser that is not protobuf's."""
    text = framing.json_value(line) if line.startswith((b'"{', b'"[')) else None
    return text.encode(errors="backslashreplace") if isinstance(text, str) else line


GRPC = Grpc()
