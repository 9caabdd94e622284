"""Find the secrets that only their position in a call gives away, such as a flag's value or a header's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from .. import secrets
from .._base.text import to_bytes
from ..kinds import KINDS
from ..model import Interaction, Metadata, Outcome, Request, Step
from ..secrets import SecretSpan
from . import command_details


def in_streams(interaction: Interaction) -> dict[str, list[SecretSpan]]:
    """Return the secrets in an interaction's streams, by channel."""
    kind = KINDS[interaction.kind]
    spans: dict[str, list[SecretSpan]] = defaultdict(list)
    for channel, span in kind.secrets(interaction):
        spans[channel].append(span)
    if kind.is_requested:
        spans[kind.input] += secrets.sent_passwords(interaction.stream(kind.input))
    return spans


def in_record(record: Request | Outcome | Step | Metadata) -> Iterator[tuple[str, SecretSpan]]:
    """Find the secrets in flags, headers and a URL, each with the text that it is part of."""
    fields = vars(record)  # Looking fields up by name also covers the records of new kinds.
    argv: Sequence[str] = fields.get("argv", ())
    url: str = fields.get("url") or fields.get("path") or ""
    for index, span in secrets.in_arguments(argv):
        yield argv[index], span
    yield from command_details.in_variables(fields.get("env", ()))
    for headers in filter(None, (fields.get("headers"), fields.get("trailers"))):
        yield from ((headers, span) for span in secrets.in_headers(to_bytes(headers)))
    for span in secrets.in_fields(to_bytes(url), sent=True):
        yield url, span
    for text in (url, *argv):
        yield from ((text, span) for span in secrets.sent_passwords(to_bytes(text)))
