"""Find the secrets that only their position in a call gives away, such as a flag's value or a header's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .. import secrets
from .._base.text import to_bytes
from ..kinds import KINDS
from ..model import HttpOutcome, Interaction, Metadata, Outcome, Request, Step
from ..secrets import SecretSpan
from ..secrets.heuristics import is_plain, names_credential
from ..secrets.places.http import PERSONAL_COOKIE
from . import command_details

_SET_COOKIE = re.compile(r"(?im)^set-cookie: *([\w.-]{1,80})=([\w.-]{1,12})(?:;|$)")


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


def cookies_asked_for(interaction: Interaction) -> Iterator[bytes]:
    """Yield the plain value of each new cookie that the URL spells out, as `?lang=de` does."""
    if not interaction.url or not isinstance(interaction.outcome, HttpOutcome):
        return
    for name, value in _SET_COOKIE.findall(interaction.outcome.headers or ""):
        may_be_secret = names_credential(name) or PERSONAL_COOKIE.search(name.lower())
        if may_be_secret or not is_plain(to_bytes(value), 6):
            continue
        is_new = f"{name}={value}" not in (interaction.request_headers.get("cookie") or "")
        if is_new and re.search(rf"[?&/]{re.escape(name)}[=/]{re.escape(value)}(?:[&/?]|$)", interaction.url):
            yield to_bytes(value)
