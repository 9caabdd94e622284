"""Encode redacted interactions as a sealed document."""

import datetime as dt
from collections.abc import Sequence

from .._base.quantities import stamp
from .._base.text import shorten, to_text
from ..kinds import KINDS, Kind
from ..model import UNDATED, Event, Interaction, Metadata, Source, Step
from . import nodes, records
from .decoding import VERSION, Document, interaction_keys
from .seal import seal_of
from .yaml_reader import Bare, Node

_LAST = ("recipe", "amendments", "seal", "signatures", "interactions", "complete")


def encode(
    interactions: Sequence[Interaction],
    step: Step,
    metadata: Metadata,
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
    entries = _others(old.pop("interactions", []), "test", step.pytest)
    dates = [stamp(each.captured_at) for each in interactions if each.captured_at != UNDATED]
    if (earlier := old.pop("captured_at", None)) and entries:
        dates.append(nodes.read_text(earlier))
    entries += [_encode_interaction(each, labels[each.source]) for each in interactions]
    recipe: list[Node] = [*_others(old.pop("recipe", []), "pytest", step.pytest), records.to_node(step)]
    document: Document = {
        "fieldtape": Bare(VERSION),
        "captured_at": min(dates, default=stamp(now)),
        "sources": sources,
        "origin": "captured",
        **({} if onto else {"redaction": Bare(rules)}),
        **{key: value for key, value in old.items() if key != "fieldtape"},
        **records.to_node(metadata),
        "recipe": recipe,
        "seal": "",
        "interactions": entries,
        # The seal comes early and this last, which is how a cut file is told from a typed or edited one.
        "complete": Bare("true"),
    }
    if not dates and document["origin"] != "captured":
        del document["captured_at"]
    document["seal"] = seal_of(document)
    return document


def in_order(document: Document) -> Document:
    """A document to which keys were added, with the long parts last again."""
    return dict(sorted(document.items(), key=lambda pair: _LAST.index(pair[0]) if pair[0] in _LAST else -1))


def _others(items: Node, key: str, test: str | None) -> list[Node]:
    return [item for item in nodes.read_list(items) if not test or nodes.read_mapping(item).get(key) != test]


def _label(source: Source, sources: dict[str, Node]) -> str:
    """Enter a source in the table at the top of the file, and give its key there."""
    entry = records.to_node(source)
    label = base = shorten(source.label.encode(errors="replace").decode(), 100)
    number = 1
    while sources.setdefault(label, entry) != entry:
        number += 1
        label = f"{base} ({number})"
    return label


def _encode_interaction(interaction: Interaction, source: str) -> Node:
    kind = KINDS[interaction.kind]
    head = {
        "kind": interaction.kind,
        "captured_at": interaction.captured_at != UNDATED and stamp(interaction.captured_at),
        "source": source,
        "take": interaction.take or None,
        "site": interaction.site,
        "test": interaction.test,
        "redacted": interaction.redacted,
        "request": records.to_data(interaction.request),
    }
    entry = nodes.read_mapping(nodes.node(head))
    for channel in kind.streams:
        if data := interaction.stream(channel):
            entry[channel] = nodes.data_node(data)
        if channel == kind.input:  # so that the file reads in the order of the call
            entry["outcome"] = records.to_node(interaction.outcome)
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
        if key not in new and key not in interaction_keys(KINDS[interaction.kind])
    }


def _beat(event: Event, kind: Kind) -> str:
    what = (len(event.data) or "end") if event.channel in kind.streams else to_text(event.data)
    return f"{round(event.at * 1000)}ms {event.channel} {what}"
