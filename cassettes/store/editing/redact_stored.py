"""Redact a stored cassette again, leaving its existing placeholders and paths unchanged."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ... import secrets
from ..._base.placeholder_syntax import EITHER, SECRET
from ..._base.trees import map_text
from ...format import decoding, encoding, nodes, records
from ...model import Cassette, Interaction
from ...protocols.containers.event_stream import starts_frame
from ...redaction.placeholders import Edit
from ...redaction.redactor import Redactor
from ...redaction.stand_ins.forms import stand_in_for
from ...secrets.places.http import OF_ONE_LOGIN
from ...settings import Settings

_PLACEHOLDER = re.compile(rf"{SECRET}|{EITHER}|<path:\w+>|<literal:>".encode())
_PLAIN_NAME = re.compile(r"\w[\w-]*(?:\.[\w-]+)*", re.ASCII)  # A cassette's patterns are never run.
_MAX_PLACEHOLDER = 160
_CHECKSUMS = ("sha256", "commit")


class StoredRedactor(Redactor):
    """A redactor for data that has been redacted before."""

    def __init__(self, settings: Settings, cassette: Cassette | None = None) -> None:
        """What an option left alone when a sealed `cassette` was recorded is left alone again."""
        if cassette and cassette.trust == "sealed":
            names = (name for step in cassette.recipe for name in step.not_secret)
            settings = settings.with_options(not_secret=tuple(filter(_PLAIN_NAME.fullmatch, names)))
        # These are replaced only so that a replay matches. One that was stored has nothing to revoke.
        settings = settings.with_options(not_secret=OF_ONE_LOGIN)
        named = secrets.NamedSecrets(settings.secrets)
        # Skip dummy keys such as `not-needed`: the file was recorded with a different, real one.
        environment = {
            name: text
            for name, text in os.environ.items()
            if named.has(name) or not re.fullmatch(r"[a-z_-]{,19}", text)
        }
        super().__init__(settings, environment)
        #: The names of the secrets that it has taken out.
        self.removed: set[str] = set()

    def redact_document(self, document: decoding.Document) -> None:
        """Remove the secrets from a document, in place."""
        interactions, steps = decoding.stored_interactions(document), decoding.stored_recipe(document)
        for placeholder in {name for interaction in interactions for name in interaction.redacted}:
            self.reserve(placeholder.removeprefix("secret:"))
        for interaction in interactions:
            self.harmless.update(_stand_ins_of(interaction))
        for step in steps:
            self.learn_record(step)
        entries = nodes.read_list(document["interactions"])
        redacted = self.interactions(interactions)
        for number, (old, new) in enumerate(zip(interactions, redacted, strict=True)):
            if new != replace(old, source=new.source):
                entries[number] = encoding.update_entry(nodes.read_mapping(entries[number]), new)
        for stored, step in zip(nodes.read_list(document.get("recipe", [])), steps, strict=True):
            old, new = records.to_node(step), records.to_node(self.record(step))
            changed = [key for key in new if new[key] != old[key] and key not in _CHECKSUMS]
            nodes.read_mapping(stored).update({key: new[key] for key in changed})
        for key in {"note", "claim"} & document.keys():
            document[key] = map_text(document[key], self.text)
        document["sources"] = {
            self.text(label): {
                key: text if key in _CHECKSUMS else map_text(text, self.text)
                for key, text in nodes.read_mapping(source).items()
            }
            for label, source in nodes.read_mapping(document.get("sources", {})).items()
        }
        for entry in map(nodes.read_mapping, entries):
            entry["source"] = self.text(nodes.read_text(entry.get("source", "")))

    def learn_span(self, span: secrets.SecretSpan, data: bytes) -> bytes:
        """Learn the secret at a span, but never search elsewhere for an existing placeholder."""
        only_here = span.only_here or _touches_placeholder(data, span.start, span.end)
        return super().learn_span(span._replace(only_here=only_here), data)

    def escapes(self, data: bytes) -> list[Edit]:
        """Return no edits, since the placeholders in stored data are real."""
        return []

    def find_edits(self, data: bytes, paths: int, extra: Sequence[secrets.SecretSpan]) -> Iterator[Edit]:
        """Yield edits for secrets only, skipping any that overlap a placeholder."""
        for start, end, text in self.replacements(data, extra):
            if not _touches_placeholder(data, start, end):
                self.removed.update(name.decode() for name in _PLACEHOLDER.findall(text) if name)
                yield Edit(start, end, text)


def _stand_ins_of(interaction: Interaction) -> Iterator[bytes]:
    """Yield the stand-ins that an interaction's containers may hold. An event stream has them in pieces."""
    is_event_stream = starts_frame(interaction.body)
    for stand_in in (stand_in_for(secret) for secret in interaction.secrets if secret.form):
        yield stand_in
        if is_event_stream:
            yield from (stand_in[:end] for end in range(8, min(len(stand_in), 200)))


def _touches_placeholder(data: bytes, start: int, end: int) -> bool:
    near = _PLACEHOLDER.finditer(data, max(0, start - _MAX_PLACEHOLDER), end + _MAX_PLACEHOLDER)
    return any(match.start() < end and start < match.end() for match in near)
