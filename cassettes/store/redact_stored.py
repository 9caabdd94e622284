"""Redaction of what is already stored, whose placeholders and paths must stay as they are."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .. import secrets
from .._base.trees import map_text
from ..format import decoding, encoding, nodes, records
from ..model import Interaction
from ..redaction.placeholders import Edit
from ..redaction.redactor import Redactor
from ..settings import Settings

_PLACEHOLDER = re.compile(rb"<(?:secret:([\w.-]+)|path:\w+|literal:)>")
_CHECKSUMS = ("sha256", "commit")


class StoredRedactor(Redactor):
    """Takes secrets out a second time."""

    def __init__(self, settings: Settings) -> None:
        named = secrets.NamedSecrets(settings.secrets)
        # A key such as `not-needed` says nothing of a file that was made with another.
        environment = {
            name: text
            for name, text in os.environ.items()
            if named.has(name) or not re.fullmatch(r"[a-z_-]{,19}", text)
        }
        super().__init__(settings, environment)
        #: The names of the secrets that it has taken out.
        self.removed: set[str] = set()

    def sweep(self, document: decoding.Document) -> None:
        """Take the secrets out of a document, in place."""
        interactions, steps = decoding.stored_interactions(document), decoding.stored_recipe(document)
        for placeholder in {each for interaction in interactions for each in interaction.redacted}:
            self.reserve(placeholder.removeprefix("secret:"))
        for step in steps:
            self.learn_record(step)
        entries = nodes.read_list(document["interactions"])
        for number, (old, new) in enumerate(
            zip(interactions, self.sweep_interactions(interactions), strict=True)
        ):
            if new != replace(old, source=new.source):
                entries[number] = encoding.rewritten(nodes.read_mapping(entries[number]), new)
        for stored, step in zip(nodes.read_list(document.get("recipe", [])), steps, strict=True):
            old, new = records.to_node(step), records.to_node(self.record(step))
            changed = {
                key: value for key, value in new.items() if value != old[key] and key not in _CHECKSUMS
            }
            nodes.read_mapping(stored).update(changed)
        for key in {"note", "claim"} & document.keys():
            document[key] = map_text(document[key], self.text)
        document["sources"] = {
            self.text(label): {
                key: text if key in _CHECKSUMS else map_text(text, self.text)
                for key, text in nodes.read_mapping(facts).items()
            }
            for label, facts in nodes.read_mapping(document.get("sources", {})).items()
        }
        for entry in map(nodes.read_mapping, entries):
            entry["source"] = self.text(nodes.read_text(entry.get("source", "")))

    def sweep_interactions(self, interactions: Sequence[Interaction]) -> list[Interaction]:
        """Some interactions without their secrets."""
        for interaction in interactions:
            self.learn_interaction(interaction)
        pairs = zip(interactions, map(self.interaction, interactions), strict=True)
        return [replace(new, redacted=tuple(sorted({*old.redacted, *new.redacted}))) for old, new in pairs]

    def learn_found(self, found: secrets.SecretSpan, data: bytes) -> bytes:
        """A placeholder stands where a secret would, and is none."""
        only_here = found.only_here or _touches_placeholder(data, found.start, found.end)
        return super().learn_found(found._replace(only_here=only_here), data)

    def wanted_edits(self, data: bytes, paths: int, also: Sequence[secrets.SecretSpan]) -> Iterator[Edit]:
        """Only secrets, and none that touches a placeholder."""
        for start, end, text in self.places(data, also):
            if not _touches_placeholder(data, start, end):
                self.removed.update(name.decode() for name in _PLACEHOLDER.findall(text))
                yield Edit(start, end, text)


def _touches_placeholder(data: bytes, start: int, end: int) -> bool:
    near = _PLACEHOLDER.finditer(data, max(0, start - 80), end + 80)
    return any(each.start() < end and start < each.end() for each in near)
