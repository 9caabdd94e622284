"""Encode redacted interactions as a full document, and seal that for storing."""

import datetime as dt
import re
from collections.abc import Sequence
from itertools import chain

from .._base.quantities import stamp
from .._base.text import shorten, to_text
from ..kinds import KINDS, Kind
from ..model import UNDATED, Event, Interaction, Metadata, Source, Step
from . import compact, nodes, records
from .decoding import VERSION, Document, interaction_keys
from .seal import seal_of
from .yaml_reader import Bare, Node


def sealed(document: Document) -> Document:
    """Return a full document as it is stored: in today's format, with a new seal and so no signatures."""
    # A file with a seal but without its last key was truncated, not typed or edited.
    stored = compact.compacted(document | {"fieldtape": Bare(VERSION), "seal": "", "complete": Bare("true")})
    stored.pop("signatures", None)
    return stored | {"seal": seal_of(stored)}


def encode(
    interactions: Sequence[Interaction],
    step: Step,
    metadata: Metadata,
    now: dt.datetime,
    rules: int,
    onto: Document | None = None,
) -> Document:
    """Build a document from interactions that were redacted with version `rules` of the rules.

    With `onto`, they are appended to that document's interactions.
    """
    old = dict(onto or {})
    sources = dict(nodes.read_mapping(old.pop("sources", {})))
    # A test that adds to a shared cassette replaces what it added before.
    entries = _not_from_test(old.pop("interactions", []), "test", step.pytest)
    dates = [stamp(call.captured_at) for call in interactions if call.captured_at != UNDATED]
    earlier = old.pop("captured_at", None)
    if earlier and entries:
        dates.append(nodes.read_text(earlier))
    entries += _encode_all(interactions, sources)
    recipe = _not_from_test(old.pop("recipe", []), "pytest", step.pytest)
    recipe.append(records.to_node(step))
    document: Document = {
        "fieldtape": Bare(VERSION),
        "captured_at": min(dates, default=stamp(now)),
        "sources": sources,
        "origin": "captured",
        **({} if onto else {"redaction": Bare(rules)}),
        **old,
        **records.to_node(metadata),
        "recipe": recipe,
        "interactions": entries,
    }
    if not dates and document["origin"] != "captured":
        del document["captured_at"]
    return document


def with_interactions(document: Document, interactions: Sequence[Interaction]) -> Document:
    """Return a document with other interactions."""
    sources: dict[str, Node] = {}
    entries = _encode_all(interactions, sources)
    return {**document, "sources": sources, "interactions": entries}


def join(base: Document | None, additions: Sequence[Document]) -> Document:
    """Add documents of one step each to `base`.

    Each takes the place of what its owner added before, unless its interactions are an `addition` to that.
    """
    old = base or {}
    sources = dict(nodes.read_mapping(old.get("sources", {})))
    steps: dict[str | None, list[Node]] = {}
    entries: dict[str | None, list[Node]] = {}
    for step in nodes.read_list(old.get("recipe", [])):
        steps.setdefault(_owner(step), []).append(step)
    for entry in map(nodes.read_mapping, nodes.read_list(old.get("interactions", []))):
        entries.setdefault(nodes.read_text(entry.get("test", "")) or None, []).append(entry)
    document = dict(old)
    for addition in additions:
        step = nodes.read_list(addition["recipe"])[0]
        owner = _owner(step)
        added = [nodes.read_mapping(entry) for entry in nodes.read_list(addition["interactions"])]
        if owner not in steps or not any("addition" in entry for entry in added):
            steps[owner], entries[owner] = [step], []
            document |= addition
        labels = {
            label: _add_source(records.from_node(Source, source), sources)
            for label, source in nodes.read_mapping(addition.get("sources", {})).items()
        }
        relabelled = (entry | {"source": labels[nodes.read_text(entry["source"])]} for entry in added)
        entries.setdefault(owner, []).extend(relabelled)
    if old:  # The older interactions have only been through the older rules.
        document["redaction"] = old.get("redaction", Bare(0))
    return with_parts(
        {**document, "sources": sources}, [*chain(*steps.values())], [*chain(*entries.values())]
    )


def with_parts(document: Document, recipe: list[Node], entries: list[Node]) -> Document:
    """Return a document with other steps and interactions, dated by the oldest."""
    document = {**document, "recipe": recipe, "interactions": entries}
    dates = (nodes.read_mapping(entry).get("captured_at") for entry in entries)
    if oldest := min((nodes.read_text(date) for date in dates if date), default=None):
        document["captured_at"] = oldest
    return document


def _owner(step: Node) -> str | None:
    return records.from_node(Step, step).owner


def _not_from_test(items: Node, key: str, test: str | None) -> list[Node]:
    return [item for item in nodes.read_list(items) if not test or nodes.read_mapping(item).get(key) != test]


def _add_source(source: Source, sources: dict[str, Node]) -> str:
    """Add a source to the file's table of sources, and return its unique label."""
    entry = records.to_node(source)
    label = base = shorten(source.label.encode(errors="replace").decode(), 100)
    number = 1
    while sources.setdefault(label, entry) != entry:
        number += 1
        label = f"{base} ({number})"
    return label


def _encode_all(interactions: Sequence[Interaction], sources: dict[str, Node]) -> list[Node]:
    distinct_sources = dict.fromkeys(call.source for call in interactions)
    labels = {source: _add_source(source, sources) for source in distinct_sources}
    return [_encode_interaction(call, labels[call.source]) for call in interactions]


def _encode_interaction(interaction: Interaction, source: str) -> Node:
    kind = KINDS[interaction.kind]
    head = {
        "kind": interaction.kind,
        "captured_at": None if interaction.captured_at == UNDATED else stamp(interaction.captured_at),
        "source": source,
        "take": interaction.take or None,
        "addition": interaction.addition or None,
        "site": interaction.site,
        "test": interaction.test,
        # Without its brackets, `secret:api_key.2` looks like a leak to secret scanners.
        "redacted": tuple(
            f"<{label}>" if re.match(r"secret:.*\d", label) else label for label in interaction.redacted
        ),
        "secrets": [records.to_data(secret) for secret in interaction.secrets] or None,
        "request": records.to_data(interaction.request),
    }
    entry = nodes.read_mapping(nodes.node(head))
    for channel in kind.streams:
        if data := interaction.stream(channel):
            entry[channel] = nodes.from_bytes(data)
        if channel == kind.input:  # The file then reads in the order of the call.
            entry["outcome"] = records.to_node(interaction.outcome)
    if interaction.events:
        entry["timeline"] = ", ".join(_timeline_entry(event, kind) for event in interaction.events)
    return entry


def update_entry(entry: dict[str, Node], interaction: Interaction) -> Node:
    """Re-encode a stored interaction, keeping the keys that this release does not know."""
    new = nodes.read_mapping(_encode_interaction(interaction, nodes.read_text(entry.get("source", ""))))
    for key in ("request", "outcome"):
        new[key] = nodes.read_mapping(entry.get(key, {})) | nodes.read_mapping(new[key])
    known_keys = new.keys() | interaction_keys(KINDS[interaction.kind]).keys()
    return new | {key: value for key, value in entry.items() if key not in known_keys}


def _timeline_entry(event: Event, kind: Kind) -> str:
    detail = str(len(event.data) or "end") if event.channel in kind.streams else to_text(event.data)
    return f"{round(event.at * 1000)}ms {event.channel} {detail}"
