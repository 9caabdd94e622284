"""Decode a cassette's document into the model."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from .._base.quantities import parse_duration, parse_time
from .._base.text import to_bytes
from .._base.trees import map_text
from ..errors import Malformed, NoCassette
from ..kinds import KINDS, Kind
from ..model import UNDATED, Cassette, Event, Interaction, Secret, Source, Step, Trust
from ..model.claims import Claim
from ..redaction.machine_paths import MachinePaths
from ..redaction.placeholders import rewrite
from . import compact, nodes, records
from .seal import seal_of
from .yaml_reader import Node

VERSION = 2
BANNER = b"# Captured from the real thing by fieldtape. An edit breaks the seal: capture it again instead.\n"
Document = dict[str, Node]

#: For each kind, the last interaction's stored request and what was read of it.
_Known = dict[str, tuple[Document, dict[str, Any]]]
_ASKED = ("request", "redacted", "secrets", "source", "site", "test")

_UPGRADE = "Upgrade fieldtape to read it."
_TIMELINE_ENTRY = re.compile(r"(\d{1,12})ms\s+(\w+)\s+([\w.-]{1,40})")

_TOP_LEVEL: dict[str, nodes.Reader] = {
    "captured_at": lambda value: parse_time(nodes.read_text(value)),
    "max_age": lambda value: parse_duration(nodes.read_text(value)),
    "note": nodes.read_text,
    "seal": str,
    "origin": nodes.read_text,
    "date_source": nodes.read_text,
    "do_not_repeat": nodes.read_flag,
    "signatures": nodes.read_words,
    "takes": nodes.read_integer,
    "faults": nodes.read_words,
    "sources": nodes.read_mapping,
    "recipe": nodes.read_list,
    "interactions": nodes.read_list,
}


@cache
def interaction_keys(kind: Kind) -> dict[str, nodes.Reader]:
    """Return the keys of a stored interaction, each with its reader."""
    return {
        "captured_at": _TOP_LEVEL["captured_at"],
        **dict.fromkeys(("source", "site", "test", "timeline"), nodes.read_text),
        "redacted": nodes.read_words,
        "secrets": _read_secrets,
        **dict.fromkeys(("take", "addition"), nodes.read_integer),
        "request": partial(records.read_fields, kind.request_type),
        "outcome": partial(records.read_fields, kind.outcome_type),
        **dict.fromkeys(kind.streams, nodes.read_data),
    }


def _read_secrets(node: Node) -> tuple[Secret, ...]:
    return tuple(records.from_node(Secret, item) for item in nodes.read_list(node))


def check_complete(parsed: Node) -> Document:
    """Return `parsed` if it is a complete cassette of a supported version. Raises `Malformed` if not."""
    if isinstance(parsed, str) and "fieldtape".startswith(parsed):
        raise Malformed("it is cut short")
    if not isinstance(parsed, dict) or "fieldtape" not in parsed:
        raise NoCassette(
            "it is not a fieldtape cassette (it has no `fieldtape:` key)",
            "Move it out of the cassette folder, or capture the real thing under another name.",
            must_keep=True,
        )
    version = parsed["fieldtape"]
    if version and version not in ("1", "2"):
        if isinstance(version, str) and re.fullmatch(r"[1-9][\d.]{0,9}", version):
            cause = f"it has format version {version}, which is newer than this fieldtape reads ({VERSION})"
            raise Malformed(cause, _UPGRADE, must_keep=True)
        raise Malformed("its `fieldtape:` key is not a format version")
    if "interactions" not in parsed or (parsed.get("seal") and str(parsed.get("complete")).lower() != "true"):
        missing = "interactions" if "interactions" not in parsed else "closing `complete: true`"
        raise Malformed(f"it is cut short (it has no {missing})")
    return parsed


def decode(
    document: Document, name: str, path: Path, paths: MachinePaths, *, as_written: bool = False
) -> Cassette:
    """Build the cassette that a complete document holds, restoring this machine's paths.

    This turns a stored document into the full one.
    """
    digest, seal = seal_of(document), document.get("seal")
    trust: Trust = "typed"
    if seal:
        trust = "sealed" if seal == digest else "edited"
    claim = _claim(document["claim"]) if trust == "typed" and "claim" in document else None
    try:
        if document["fieldtape"] != "1":
            compact.expand(document)
        head = nodes.read_fields(document, _TOP_LEVEL)
        recipe = stored_recipe(document)
        if "<" in repr(document.get("recipe")):  # Few recipes have a path to restore.
            recipe = [map_text(step, paths.restore_text) for step in recipe]
        interactions = _interactions(document, head, paths)
    except Malformed:
        if trust == "sealed" or claim:
            raise
        # Report that the file was edited or typed, which matters more than what is invalid in it.
        return Cassette(name, path, (), None, (), trust)
    if claim:  # The claim overrides any dates and sources in the file.
        interactions = [
            replace(call, captured_at=claim.date or UNDATED, source=Source(claim.source))
            for call in interactions
        ]
    dates = [call.captured_at for call in interactions if call.captured_at != UNDATED]
    origin = head.get("origin", "captured")
    date_source = head.get("date_source") if origin == "imported" else "capture"
    return Cassette(
        name,
        path,
        tuple(interactions),
        claim.date if claim else min(dates, default=head.get("captured_at")),
        tuple(recipe),
        trust,
        head.get("seal"),
        head.get("note") and paths.restore_text(head["note"]),
        head.get("max_age"),
        claim,
        head.get("do_not_repeat", False),
        tuple(head.get("signatures", ())),
        digest,
        as_written,
        takes=max(1, head.get("takes", 1)),
        faults=tuple(head.get("faults", ())),
        origin=origin,
        date_source="claim" if claim else date_source,
    )


def stored_recipe(document: Document) -> list[Step]:
    """Read a document's recipe without restoring its placeholders."""
    return [records.from_node(Step, step) for step in nodes.read_list(document.get("recipe", []))]


def stored_interactions(document: Document) -> list[Interaction]:
    """Read a document's interactions without restoring their placeholders."""
    return _interactions(document, nodes.read_fields(document, _TOP_LEVEL), None)


def restored_interactions(document: Document, paths: MachinePaths) -> list[Interaction]:
    """Read a document's interactions and restore this machine's paths, without checking its seal."""
    return _interactions(document, nodes.read_fields(document, _TOP_LEVEL), paths)


def _claim(node: Node) -> Claim:
    entries = node if isinstance(node, dict) else {}
    texts = {key.lower(): value for key, value in entries.items() if isinstance(value, str)}
    return Claim(texts.get("source", ""), texts.get("date", ""))


def _interactions(document: Document, head: dict[str, Any], paths: MachinePaths | None) -> list[Interaction]:
    sources = {
        label: map_text(records.from_node(Source, entry), paths.restore_text if paths else str)
        for label, entry in head.get("sources", {}).items()
    }
    interactions: list[Interaction] = []
    known: _Known = {}
    for number, node in enumerate(head["interactions"]):
        try:
            entry = nodes.read_mapping(node)
            if not document.get("seal"):
                entry = _with_defaults(entry)
            interactions.append(_decode_interaction(entry, sources, head.get("captured_at"), paths, known))
        except Malformed as error:
            fix = error.fix if document.get("seal") else "Fix it: docs/reference/format.md gives the keys."
            raise Malformed(f"interaction {number} {error}", fix, must_keep=error.must_keep) from None
    return interactions


def _with_defaults(entry: dict[str, Node]) -> dict[str, Node]:
    """Fill in what a typed interaction may omit: its kind, the method GET and a successful outcome."""
    request, outcome = (nodes.read_mapping(entry.get(key) or {}) for key in ("request", "outcome"))
    if entry.get("kind", "process") not in ("process", "http"):
        return entry
    if "url" not in request:
        return {"kind": "process", **entry, "outcome": outcome or {"exit_code": "0"}}
    if outcome.keys().isdisjoint({"status", "error", "closed_early"}):
        outcome = {"status": "200", **outcome}
    request = {**request, "method": nodes.read_text(request.get("method", "GET")).upper()}
    return {"kind": "http", **entry, "request": request, "outcome": outcome}


def _decode_interaction(
    entry: dict[str, Node],
    sources: Mapping[str, Source],
    date: dt.datetime | None,
    paths: MachinePaths | None,
    known: _Known,
) -> Interaction:
    name = nodes.read_text(entry.get("kind", ""))
    if name not in KINDS:
        cause = f"is of a kind that this fieldtape does not know, {name[:40]!r}"
        raise Malformed(cause, _UPGRADE, must_keep=True)
    kind = KINDS[name]
    # Many calls have the same request but for its input, and reading one is much of a call's cost.
    asked = {key: entry[key] for key in _ASKED if key in entry}
    if name not in known or known[name][0] != asked:
        fields = nodes.read_fields(asked, interaction_keys(kind))
        fields["request"] = records.build(kind.request_type, fields.get("request", {}))
        fields["redacted"] = tuple(label.strip("<>") for label in fields.get("redacted", ()))
        known[name] = asked, fields
    rest = {key: value for key, value in entry.items() if key not in asked}
    fields = nodes.read_fields(rest, interaction_keys(kind)) | known[name][1]
    request, redacted = fields["request"], fields["redacted"]
    outcome = records.build(kind.outcome_type, fields.get("outcome", {}))
    kind.check(request, outcome)
    events: Sequence[Event] = _events(fields, kind)
    if paths and any(not placeholder.startswith("secret:") for placeholder in redacted):
        events = rewrite(events, kind.streams, paths.restore)
        request, outcome = map_text(request, paths.restore_text), map_text(outcome, paths.restore_text)
    label = fields.get("source", "")
    return Interaction(
        name,
        request,
        tuple(events),
        outcome,
        fields.get("captured_at") or date or UNDATED,
        sources.get(label) or Source(label or None),
        fields.get("site"),
        fields.get("test"),
        redacted,
        fields.get("take", 0),
        fields.get("secrets", ()),
        fields.get("addition", 0),
    )


def _events(fields: dict[str, Any], kind: Kind) -> list[Event]:
    """Cut each stream into the timeline's chunks. Bytes that the timeline does not cover come last."""
    events: list[Event] = []
    offsets = dict.fromkeys(kind.streams, 0)
    at = 0.0
    for milliseconds, channel, detail in _TIMELINE_ENTRY.findall(fields.get("timeline", "")):
        at = int(milliseconds) / 1000
        if channel not in offsets:
            events.append(Event(at, channel, to_bytes(detail)))
        elif detail == "end":
            events.append(Event(at, channel, b""))
        elif detail == "rest":
            if data := fields.pop(channel, b"")[offsets[channel] :]:
                events.append(Event(at, channel, data))
        elif detail.isdecimal():
            start = offsets[channel]
            offsets[channel] += int(detail)
            if data := fields.get(channel, b"")[start : offsets[channel]]:
                events.append(Event(at, channel, data))
    for channel, offset in offsets.items():
        if rest := fields.pop(channel, b"")[offset:]:  # Popping frees a large stream early.
            events.append(Event(at, channel, rest))
    return events
