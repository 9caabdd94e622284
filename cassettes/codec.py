"""A cassette's document (see docs/format.md) to and from the model."""

import datetime as dt
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from . import nodes
from .claims import Claim
from .errors import Malformed
from .model import Cassette, Event, Facts, Interaction, Source, Trust
from .placeholders import map_text, rewrite
from .places import Places
from .protocols import KINDS, Kind
from .quantities import parse_duration, parse_time, stamp
from .seal import seal_of
from .text import shorten, to_bytes, to_text
from .yaml_reader import Bare, Node

VERSION = 1
Document = dict[str, Node]

_UPGRADE = "Upgrade fieldtape to read it."
_UNDATED = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_BEAT = re.compile(r"(\d{1,12})ms\s+(\w+)\s+([\w.-]{1,40})")
_SOURCE = {field.name: nodes.read_text for field in fields(Source)}
_HEAD: dict[str, nodes.Reader] = {
    "captured_at": lambda value: parse_time(nodes.read_text(value)),
    "max_age": lambda value: parse_duration(nodes.read_text(value)),
    "note": nodes.read_text,
    "seal": str,
    "do_not_repeat": nodes.read_flag,
    "signatures": nodes.read_words,
    "sources": nodes.read_mapping,
    "recipe": nodes.read_list,
    "interactions": nodes.read_list,
}
_STEP: dict[str, nodes.Reader] = {
    **dict.fromkeys(
        ("capture", "via", "cwd", "timeout", "version_args", "pytest", "python"), nodes.read_text
    ),
    **dict.fromkeys(
        ("method", "url", "cacert", "api", "base_url", "model", "prompt", "system", "max_tokens"),
        nodes.read_text,
    ),
    **dict.fromkeys(("stdin", "shared", "location", "insecure", "stream"), nodes.read_flag),
    "argv": nodes.read_words,
    "secrets": nodes.read_words,
    "headers": nodes.read_text,
    "calls": nodes.read_integer,
}


def _interaction_readers(kind: Kind) -> dict[str, nodes.Reader]:
    return {
        "captured_at": _HEAD["captured_at"],
        **dict.fromkeys(("source", "site", "test", "timeline"), nodes.read_text),
        "redacted": nodes.read_words,
        "request": lambda value: nodes.read_fields(value, kind.request_fields),
        "outcome": lambda value: nodes.read_fields(value, kind.outcome_fields),
        **dict.fromkeys(kind.streams, nodes.read_data),
    }


_INTERACTION = {name: _interaction_readers(kind) for name, kind in KINDS.items()}


def encode(
    interactions: Sequence[Interaction],
    step: Facts,
    head: Facts,
    now: dt.datetime,
    rules: int,
    onto: Document | None = None,
) -> Document:
    """A sealed document for interactions that a version of the `rules` has redacted.

    With `onto`, they follow those that it holds.
    """
    old = {key: value for key, value in (onto or {}).items() if key not in ("seal", "signatures", "complete")}
    sources = dict(nodes.read_mapping(old.pop("sources", {})))
    labels = {
        source: _label(source, sources) for source in dict.fromkeys(each.source for each in interactions)
    }
    # A test that adds to a shared cassette replaces what it added before.
    entries = _others(old.pop("interactions", []), "test", step.get("pytest"))
    dates = [stamp(each.captured_at) for each in interactions]
    if (earlier := old.pop("captured_at", None)) and entries:
        dates.append(nodes.read_text(earlier))
    entries += [_encode_interaction(each, labels[each.source]) for each in interactions]
    recipe = [*_others(old.pop("recipe", []), "pytest", step.get("pytest")), nodes.node(step)]
    document: Document = {
        "fieldtape": Bare(VERSION),
        "captured_at": min(dates, default=stamp(now)),
        "sources": sources,
        "origin": "captured",
        **({} if onto else {"redaction": Bare(rules)}),
        **{key: value for key, value in old.items() if key != "fieldtape"},
        **nodes.read_mapping(nodes.node(head)),
        "recipe": recipe,
        "seal": "",
        "interactions": entries,
        # The seal comes early and this last, which is how a cut file is told from a typed or edited one.
        "complete": Bare("true"),
    }
    document["seal"] = seal_of(document)
    return document


def _others(items: Node, key: str, test: str | None) -> list[Node]:
    return [item for item in nodes.read_list(items) if not test or nodes.read_mapping(item).get(key) != test]


def _label(source: Source, sources: dict[str, Node]) -> str:
    """Enter a source in the table at the top of the file, and give its key there."""
    entry = nodes.node(vars(source))
    label = base = shorten(source.label.encode(errors="replace").decode(), 100)
    number = 1
    while sources.setdefault(label, entry) != entry:
        number += 1
        label = f"{base} ({number})"
    return label


def _encode_interaction(interaction: Interaction, source: str) -> Node:
    kind = KINDS[interaction.kind]
    facts = {
        "kind": interaction.kind,
        "captured_at": stamp(interaction.captured_at),
        "source": source,
        "site": interaction.site,
        "test": interaction.test,
        "redacted": interaction.redacted,
        "request": interaction.request,
    }
    entry = nodes.read_mapping(nodes.node(facts))
    for channel in kind.streams:
        if data := interaction.stream(channel):
            entry[channel] = nodes.data_node(data)
        if channel == kind.input:  # so that the file reads in the order of the call
            entry["outcome"] = nodes.node(interaction.outcome)
    if interaction.events:
        entry["timeline"] = ", ".join(_beat(event, kind) for event in interaction.events)
    return entry


def rewritten(entry: dict[str, Node], interaction: Interaction) -> Node:
    """A stored interaction with new content, keeping the keys that this release does not know."""
    new = nodes.read_mapping(_encode_interaction(interaction, nodes.read_text(entry.get("source", ""))))
    for key in ("request", "outcome"):
        new[key] = nodes.read_mapping(entry.get(key, {})) | nodes.read_mapping(new[key])
    return new | {
        key: value
        for key, value in entry.items()
        if key not in new and key not in _INTERACTION[interaction.kind]
    }


def _beat(event: Event, kind: Kind) -> str:
    what = (len(event.data) or "end") if event.channel in kind.streams else to_text(event.data)
    return f"{round(event.at * 1000)}ms {event.channel} {what}"


def check_whole(parsed: Node) -> Document:
    """Refuse what is not one whole cassette of a version that this release reads."""
    if isinstance(parsed, str) and "fieldtape".startswith(parsed):
        raise Malformed("it is cut short")
    if not isinstance(parsed, dict) or "fieldtape" not in parsed:
        raise Malformed(
            "it is not a fieldtape cassette (it has no `fieldtape:` key)",
            "Move it out of the cassette folder, or capture the real thing under another name.",
            precious=True,
        )
    version = parsed["fieldtape"]
    if version and version != str(VERSION):
        if isinstance(version, str) and re.fullmatch(r"[1-9][\d.]{0,9}", version):
            cause = f"it has format version {version}, which is newer than this fieldtape reads ({VERSION})"
            raise Malformed(cause, _UPGRADE, precious=True)
        raise Malformed("its `fieldtape:` key is not a format version")
    if "interactions" not in parsed or (parsed.get("seal") and str(parsed.get("complete")).lower() != "true"):
        missing = "interactions" if "interactions" not in parsed else "closing `complete: true`"
        raise Malformed(f"it is cut short (it has no {missing})")
    return parsed


def decode(document: Document, name: str, path: Path, places: Places) -> Cassette:
    """The cassette that a whole document holds, with this machine's paths in it."""
    digest, seal = seal_of(document), document.get("seal")
    trust: Trust = "typed" if not seal else "sealed" if seal == digest else "edited"
    claim = _claim(document["claim"]) if trust == "typed" and "claim" in document else None
    try:
        head = nodes.read_fields(document, _HEAD)
        recipe = [map_text(step, places.restore_text) for step in stored_recipe(document)]
        interactions = _interactions(document, head, places)
    except Malformed:
        if trust == "sealed" or claim:
            raise
        # That it was edited or typed is the finding. What exactly is wrong inside matters less.
        return Cassette(name, path, (), None, (), trust)
    if claim:  # whatever dates and sources were left in it, the claim is all that it has
        interactions = [
            replace(each, captured_at=claim.date or _UNDATED, source=Source(claim.source))
            for each in interactions
        ]
    dates = [each.captured_at for each in interactions if each.captured_at != _UNDATED]
    return Cassette(
        name,
        path,
        tuple(interactions),
        claim.date if claim else min(dates, default=head.get("captured_at")),
        tuple(recipe),
        trust,
        head.get("seal"),
        head.get("note") and places.restore_text(head["note"]),
        head.get("max_age"),
        claim,
        head.get("do_not_repeat", False),
        tuple(head.get("signatures", ())),
        digest,
    )


def stored_recipe(document: Document) -> list[Facts]:
    """A document's recipe, with its placeholders."""
    return [nodes.read_fields(step, _STEP) for step in nodes.read_list(document.get("recipe", []))]


def stored_interactions(document: Document) -> list[Interaction]:
    """A document's interactions, with their placeholders."""
    return _interactions(document, nodes.read_fields(document, _HEAD), None)


def _claim(written: Node) -> Claim:
    pairs = {key.lower(): value for key, value in written.items()} if isinstance(written, dict) else {}
    source, date = (value if isinstance(value := pairs.get(key), str) else "" for key in ("source", "date"))
    return Claim(source, date)


def _interactions(document: Document, head: dict[str, Any], places: Places | None) -> list[Interaction]:
    sources = {
        label: Source(**map_text(nodes.read_fields(entry, _SOURCE), places.restore_text if places else str))
        for label, entry in head.get("sources", {}).items()
    }
    interactions: list[Interaction] = []
    for number, entry in enumerate(head["interactions"]):
        try:
            whole = (
                nodes.read_mapping(entry)
                if document.get("seal")
                else _with_defaults(nodes.read_mapping(entry))
            )
            interactions.append(_decode_interaction(whole, sources, head.get("captured_at"), places))
        except Malformed as error:
            fix = error.fix if document.get("seal") else "Mend it: docs/format.md gives the keys."
            raise Malformed(f"interaction {number} {error}", fix, precious=error.precious) from None
    return interactions


def _with_defaults(entry: dict[str, Node]) -> dict[str, Node]:
    """A typed interaction may leave out its kind, the method GET, and an outcome that is a plain success."""
    request, outcome = (nodes.read_mapping(entry.get(key) or {}) for key in ("request", "outcome"))
    if "url" not in request:
        return {"kind": "process", **entry, "outcome": outcome or {"exit_code": "0"}}
    ends = {"status", "error", "closed_early"} & outcome.keys()
    outcome = outcome if ends else {"status": "200", **outcome}
    request = {**request, "method": nodes.read_text(request.get("method", "GET")).upper()}
    return {"kind": "http", **entry, "request": request, "outcome": outcome}


def _decode_interaction(
    entry: dict[str, Node], sources: Mapping[str, Source], date: dt.datetime | None, places: Places | None
) -> Interaction:
    name = nodes.read_text(entry.get("kind", ""))
    if name not in KINDS:
        raise Malformed(
            f"is of a kind that this fieldtape does not know, {name[:40]!r}", _UPGRADE, precious=True
        )
    kind = KINDS[name]
    read = nodes.read_fields(entry, _INTERACTION[name])
    request, outcome = read.get("request", {}), read.get("outcome", {})
    kind.check(request, outcome)
    events: Sequence[Event] = _events(read, kind)
    redacted = tuple(read.get("redacted", ()))
    if places and any(not placeholder.startswith("secret:") for placeholder in redacted):
        events = rewrite(events, kind.streams, places.restore)
        request, outcome = map_text(request, places.restore_text), map_text(outcome, places.restore_text)
    label = read.get("source", "")
    return Interaction(
        name,
        request,
        tuple(events),
        outcome,
        read.get("captured_at") or date or _UNDATED,
        sources.get(label) or Source(label or None),
        read.get("site"),
        read.get("test"),
        redacted,
    )


def _events(read: dict[str, Any], kind: Kind) -> list[Event]:
    """Cut each stream into the timeline's chunks. Bytes that the timeline does not cover come last."""
    events: list[Event] = []
    offsets = dict.fromkeys(kind.streams, 0)
    at = 0.0
    for milliseconds, channel, what in _BEAT.findall(read.get("timeline", "")):
        at = int(milliseconds) / 1000
        if channel not in offsets:
            events.append(Event(at, channel, to_bytes(what)))
        elif what == "end":
            events.append(Event(at, channel, b""))
        elif what.isdecimal():
            start = offsets[channel]
            offsets[channel] += int(what)
            if data := read.get(channel, b"")[start : offsets[channel]]:
                events.append(Event(at, channel, data))
    for channel, offset in offsets.items():
        if rest := read.get(channel, b"")[offset:]:
            events.append(Event(at, channel, rest))
    return events
