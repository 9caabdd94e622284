"""Convert between a full document, in which each interaction stands alone, and what format 2 stores.

Format 1 stored the full document. All other code works on that, and only files are compact: a fact is stored
once, so that a change of it is one line of a diff. The seal is that of the stored form.
"""

import re

from ...errors import Malformed
from ...kinds import KINDS
from .. import nodes
from ..yaml_reader import Node
from . import runs
from .long_lines import wrap
from .repeats import Inputs

Mapping = dict[str, Node]

_LENGTH = "<length>"
_CONTENT_LENGTH = re.compile(r"(?im)^(content-length: )(\d+)$")
_TRAILING_KEYS = ("recipe", "amendments", "runs", "seal", "signatures", "interactions", "complete")


def order_keys(document: Mapping) -> Mapping:
    """Move the long sections of a document to its end."""
    leading = {key: value for key, value in document.items() if key not in _TRAILING_KEYS}
    return leading | {key: document[key] for key in _TRAILING_KEYS if key in document}


def compacted(document: Mapping) -> Mapping:
    """Return the stored form of a full document."""
    entries = [dict(nodes.read_mapping(entry)) for entry in nodes.read_list(document["interactions"])]
    sources = nodes.read_mapping(document.get("sources", {}))
    secrets = _take_out_secrets(entries)
    inputs = Inputs()
    for number, entry in enumerate(entries):
        entry["request"] = request = dict(nodes.read_mapping(entry["request"]))
        kind = KINDS[nodes.read_text(entry["kind"])]
        if isinstance(timeline := entry.get("timeline"), str):
            entry["timeline"] = _without_last_sizes(timeline, kind.streams)
        if isinstance(headers := request.get("headers"), str) and kind.input in entry:
            request["headers"] = _without_length(headers, entry[kind.input])
        for channel in entry.keys() & kind.streams:
            wrapped = wrap(entry[channel])
            entry[channel] = inputs.shortened(wrapped, number) if channel == kind.input else wrapped
    lines, sources = runs.take_out(entries, sources)
    tables: Mapping = {"sources": sources, "secrets": secrets, "runs": lines}
    stored = {key: value for key, value in (document | tables).items() if value or key not in tables}
    return order_keys({**stored, "interactions": [*entries]})


def expand(document: Mapping) -> None:
    """Turn a stored document into the full one, in place. Raises `Malformed`."""
    entries = [nodes.read_mapping(entry) for entry in nodes.read_list(document["interactions"])]
    if "runs" in document:
        sources = nodes.read_mapping(document.get("sources", {}))
        document["sources"] = runs.put_back(document.pop("runs"), entries, sources)
    secrets = nodes.read_mapping(document.pop("secrets", {}))
    if not all(map(runs.can_share, secrets.values())):
        raise Malformed("one of its `secrets` has too long a description")
    inputs = Inputs()
    for number, entry in enumerate(entries):
        if secrets and "redacted" in entry and "secrets" not in entry:
            entry["secrets"] = _usual_secrets(entry, secrets)
        kind = KINDS.get(str(entry.get("kind")))
        if not kind or kind.input not in entry:
            continue
        entry[kind.input] = given = inputs.whole(entry[kind.input], number)
        request = nodes.read_mapping(entry.get("request", {}))
        if isinstance(headers := request.get("headers"), str) and _LENGTH in headers:
            request["headers"] = headers.replace(_LENGTH, str(len(nodes.read_data(given))))


def _take_out_secrets(entries: list[Mapping]) -> Mapping:
    """Return a table of the secrets' descriptions. An interaction whose own differ from it keeps them."""
    table: Mapping = {}
    for entry in entries:
        for secret in nodes.read_list(entry.get("secrets", [])):
            fields = dict(nodes.read_mapping(secret))
            if runs.can_share(fields):
                table.setdefault(nodes.read_text(fields.pop("name")), fields)
    for entry in entries if table else ():
        if entry.setdefault("secrets", []) == _usual_secrets(entry, table):
            del entry["secrets"]
    return table


def _usual_secrets(entry: Mapping, table: Mapping) -> Node:
    placeholders = (each.strip("<>").partition(":") for each in nodes.read_words(entry.get("redacted", [])))
    names = dict.fromkeys(name for sort, _, name in placeholders if sort == "secret" and name in table)
    return [{"name": name, **nodes.read_mapping(table[name])} for name in names]


def _without_last_sizes(timeline: str, streams: tuple[str, ...]) -> str:
    """Write `rest` for each stream's last chunk, so that a longer text changes no timeline."""
    events = timeline.split(", ")
    last: dict[str, tuple[int, str]] = {}
    for number, event in enumerate(events):
        time, _, rest = event.partition(" ")
        channel, _, size = rest.partition(" ")
        if channel in streams and size != "end":
            last[channel] = number, f"{time} {channel} rest"
    for number, event in last.values():
        events[number] = event
    return ", ".join(events)


def _without_length(headers: str, given: Node) -> Node:
    if _LENGTH in headers:
        return [headers]  # A list of pieces is read as it is.
    length = _CONTENT_LENGTH.search(headers)
    if not length or length[2] != str(len(nodes.read_data(given))):
        return headers
    return headers[: length.start(2)] + _LENGTH + headers[length.end(2) :]
