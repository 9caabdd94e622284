"""Secrets that are still in a stored cassette: finding them, and taking them out."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from . import codec, nodes, secrets
from .model import Cassette, Interaction
from .placeholders import Edit, map_text
from .protocols import KINDS
from .redaction import Redactor
from .settings import Settings
from .text import to_bytes

_PLACEHOLDER = re.compile(rb"<(?:secret:([\w.-]+)|path:\w+|literal:)>")


def sweep(document: codec.Document, settings: Settings) -> list[str]:
    """Take the secrets out of a document, in place, and give their names."""
    interactions = codec.stored_interactions(document)
    sweeper = _Sweeper(settings, [each for interaction in interactions for each in interaction.redacted])
    steps = codec.stored_recipe(document)
    for step in steps:
        sweeper.learn_facts(step)
    for interaction in interactions:
        sweeper.learn_interaction(interaction)
    entries = nodes.read_list(document["interactions"])
    for number, interaction in enumerate(interactions):
        if (clean := sweeper.interaction(interaction)) != replace(interaction, source=clean.source):
            entries[number] = codec.rewritten(nodes.read_mapping(entries[number]), clean)
    for stored, step in zip(nodes.read_list(document.get("recipe", [])), steps, strict=True):
        changed = {key: value for key, value in sweeper.facts(step).items() if value != step[key]}
        nodes.read_mapping(stored).update(nodes.read_mapping(nodes.node(changed)))
    for key in {"note", "amendments"} & document.keys():
        document[key] = map_text(document[key], sweeper.text)
    sources = nodes.read_mapping(document.get("sources", {}))
    document["sources"] = {
        sweeper.text(label): map_text(each, sweeper.text) for label, each in sources.items()
    }
    for entry in map(nodes.read_mapping, entries):
        entry["source"] = sweeper.text(nodes.read_text(entry.get("source", "")))
    return sorted(sweeper.removed)


def in_file(content: bytes, settings: Settings) -> list[str]:
    """The names of the secrets in a file's own bytes, comments included."""
    sweeper = _Sweeper(settings)
    sweeper.text(content.decode(errors="replace"))
    return sorted(sweeper.removed)


class AddedSince:
    """The secrets that a cassette's writer may not have known: from this environment and these settings."""

    def __init__(self, settings: Settings) -> None:
        self._patterns = secrets.Named(settings.secrets).patterns
        self._known = Redactor(settings)
        self._known.learn_environment(os.environ)

    def may_be_in(self, cassette: Cassette) -> bool:
        """A quick look, which errs towards yes."""
        if not self._patterns and not self._known.searched_for:
            return False
        texts = [cassette.note or ""]
        parts = [[each.request, each.outcome, vars(each.source), each.site] for each in cassette.interactions]
        map_text([*cassette.recipe, *parts], texts.append)
        streams = [
            each.stream(channel) for each in cassette.interactions for channel in KINDS[each.kind].streams
        ]
        if any(stream.startswith(b"\x1f\x8b") for stream in streams):
            return True
        pieces = [
            *map(to_bytes, texts),
            *streams,
            *(each.text for stream in streams for each in secrets.fragmented(stream)),
        ]
        whole = b"\0".join(pieces)
        return any(spelling in whole for spelling in self._known.searched_for) or any(
            pattern.search(piece) for pattern in self._patterns for piece in pieces
        )


class _Sweeper(Redactor):
    """A redactor for what is already stored, whose placeholders and paths must stay as they are."""

    def __init__(self, settings: Settings, taken: Sequence[str] = ()) -> None:
        """`taken` are the cassette's placeholders, whose names must not be given to another secret."""
        super().__init__(settings)
        #: The names of the secrets that it has taken out.
        self.removed: set[str] = set()
        for placeholder in taken:
            self.reserve(placeholder.removeprefix("secret:"))
        self.learn_environment(os.environ)

    def interaction(self, interaction: Interaction) -> Interaction:
        """An interaction without its leftover secrets."""
        clean = super().interaction(interaction)
        return replace(clean, redacted=tuple(sorted({*interaction.redacted, *clean.redacted})))

    def learn_found(self, found: secrets.Found, data: bytes) -> bytes:
        """A placeholder stands where a secret would, and is none."""
        overlaps = _touches_placeholder(data, found.start, found.end)
        return super().learn_found(found._replace(only_here=found.only_here or overlaps), data)

    def wanted_edits(self, data: bytes, paths: int, also: Sequence[secrets.Found]) -> Iterator[Edit]:
        """Only secrets, and none that touches a placeholder."""
        for start, end, text in self.places(data, also):
            if not _touches_placeholder(data, start, end):
                self.removed.update(name.decode() for name in _PLACEHOLDER.findall(text))
                yield Edit(start, end, text)


def _touches_placeholder(data: bytes, start: int, end: int) -> bool:
    near = _PLACEHOLDER.finditer(data, max(0, start - 80), end + 80)
    return any(each.start() < end and start < each.end() for each in near)
